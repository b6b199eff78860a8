"""PyTorch modules over pictures, as ONNX graphs."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from matseek.encoder.runtime import open_session
from matseek.paper.cache import Network


def save_graph(module: torch.nn.Module, side: int, path: Path) -> None:
    """The graph takes one 8-bit picture. Past 2 GB, its weights go into a second file."""
    with _quietly():
        picture = torch.zeros(1, side, side, 3, dtype=torch.uint8)
        program = torch.onnx.export(module.eval(), (picture,), input_names=["pictures"], verbose=False)
    assert program is not None
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    for node in program.model.graph:
        node.metadata_props.clear()
    program.save(path)


def int8_network(module: torch.nn.Module, side: int) -> Network:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        exact, quantised = Path(scratch, "exact.onnx"), Path(scratch, "int8.onnx")
        save_graph(module, side, exact)
        graph = onnx.load(exact)
        del graph.graph.value_info[:]
        with _quietly():
            # reduce_range, for the reason that the product's trunk has weights of seven bits.
            quantize_dynamic(
                graph, quantised, ["MatMul"], weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
            )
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


@contextmanager
def _quietly() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
