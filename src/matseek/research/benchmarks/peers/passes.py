"""One forward pass of a network in PyTorch, with nothing before or after it."""

import warnings
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from transformers import Dinov2Config, Dinov2Model

from matseek.research.benchmarks.peers.plain import dinov2_small


@torch.inference_mode()
def small(pixels: np.ndarray, precision: str) -> None:
    kind = getattr(torch, precision)
    _small(kind)(torch.from_numpy(pixels).to(kind))


@torch.inference_mode()
def large(pixels: np.ndarray) -> None:
    _large()(torch.from_numpy(pixels))


def export_int8(file: Path) -> None:
    """DINOv2-S as ONNX Runtime's own tool quantises it. Its one convolution is faster left in floats."""
    from onnxruntime.quantization import quantize_dynamic

    # Not through networks/graphs.py, whose graph of this model is a tenth slower and would flatter us.
    floats = file.with_suffix(".fp32.onnx")
    with warnings.catch_warnings(action="ignore"):  # tracing has remarks on every branch
        torch.onnx.export(
            dinov2_small(), (torch.zeros(1, 3, 224, 224),), floats, input_names=["pixels"], dynamo=False
        )
    with patch("logging.warning"):  # its advice to optimise first, which a session does as it opens
        quantize_dynamic(floats, file, op_types_to_quantize=["MatMul"])


@cache
def _small(kind: torch.dtype) -> torch.nn.Module:
    return torch.nn.Module.to(dinov2_small(), kind)


@cache
def _large() -> torch.nn.Module:
    """ViT-L/14, as in the MaRI paper. Random weights take as long as trained ones."""
    with torch.device("meta"):
        model = Dinov2Model(Dinov2Config(hidden_size=1024, num_hidden_layers=24, num_attention_heads=16))
    for parameter in model.to_empty(device="cpu").parameters():
        parameter.data.uniform_(-0.05, 0.05)
    return model.eval()
