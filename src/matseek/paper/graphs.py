"""PyTorch modules over pictures, as ONNX graphs."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch

from matseek.encoder.runtime import open_session
from matseek.experiments.graphs import quantise, trace
from matseek.paper.cache import Network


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
