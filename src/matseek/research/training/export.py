"""Write a trained head as an int8 ONNX graph."""

import tempfile
from pathlib import Path

import onnx
import torch

from matseek.encoder.features import FEATURES
from matseek.research.graphs import quantise, trace
from matseek.research.training.head import Head


def export_head(head: Head) -> bytes:
    """The graph takes `views` x features, and gives a `region`'s queries and a `material`'s vector."""
    graph = trace(
        head,
        torch.zeros(2, FEATURES),
        input_names=["views"],
        output_names=["region", "material"],
        dynamic_shapes=({0: "count"},),
    ).model_proto
    del graph.graph.metadata_props[:]
    with tempfile.TemporaryDirectory() as scratch:
        quantise(graph, quantised := Path(scratch, "head.onnx"))
        return onnx.load(quantised).SerializeToString()
