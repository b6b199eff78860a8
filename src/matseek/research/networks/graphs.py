"""PyTorch modules as ONNX graphs, exact or in int8."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic


def trace(module: torch.nn.Module, *examples: torch.Tensor, **options: Any) -> torch.onnx.ONNXProgram:
    """`options` are those of `torch.onnx.export`."""
    with _quietly():
        program = torch.onnx.export(module.eval(), examples, verbose=False, **options)
    assert program is not None
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    for node in program.model.graph:
        node.metadata_props.clear()
    return program


def quantise(graph: onnx.ModelProto, path: Path, operators: list[str] | None = None) -> None:
    """Write `graph` with int8 weights in `operators`, or in all that can take them."""
    del graph.graph.value_info[:]
    with _quietly():
        # reduce_range, for the reason that the trunk's weights have seven bits.
        quantize_dynamic(
            graph, path, operators, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """Both tools chatter about things that do not apply here, such as torchvision's operators."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
