"""Run a PyTorch module over square pictures: as it is, or as an ONNX graph."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch

from matseek.encoder.runtime import open_session
from matseek.research.networks.graphs import quantise, trace

Network = Callable[[np.ndarray], np.ndarray]


def normalised(
    pictures: torch.Tensor, mean: Sequence[float] | np.ndarray, deviation: Sequence[float] | np.ndarray
) -> torch.Tensor:
    """N x 3 x H x W from 8-bit N x H x W x 3, with a mean and deviation on that scale."""
    centre, spread = (
        torch.tensor([float(value) for value in values], device=pictures.device)
        for values in (mean, deviation)
    )
    return ((pictures.float() - centre) / spread).permute(0, 3, 1, 2)


def save_graph(module: torch.nn.Module, side: int, path: Path) -> None:
    """The graph takes one 8-bit picture. Past 2 GB, its weights go into a second file."""
    trace(module, torch.zeros(1, side, side, 3, dtype=torch.uint8), input_names=["pictures"]).save(path)


def int8_network(module: torch.nn.Module, side: int) -> Network:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        exact, quantised = Path(scratch, "exact.onnx"), Path(scratch, "int8.onnx")
        save_graph(module, side, exact)
        quantise(onnx.load(exact), quantised, ["MatMul"])
        session = open_session(quantised, torch.get_num_threads())

    def run(pictures: np.ndarray) -> np.ndarray:
        outputs = [session.run(None, {"pictures": picture[None]})[0] for picture in pictures]
        return np.concatenate(outputs).astype(np.float16)

    return run


def torch_network(module: torch.nn.Module, device: str) -> Network:
    module.eval().to(device)

    @torch.inference_mode()
    def run(pictures: np.ndarray) -> np.ndarray:
        batches = torch.from_numpy(pictures).split(4 if device == "cpu" else len(pictures))
        return torch.cat([module(batch.to(device)).half().cpu() for batch in batches]).numpy()

    return run
