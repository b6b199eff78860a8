"""Write a trained head as an int8 ONNX graph."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from matseek.encoder.features import FEATURES
from matseek.training.head import Head


def export_head(head: Head) -> bytes:
    """The graph takes `views` x features and gives the `region` and the `material` vector."""
    # Both tools chatter about things that do not apply here, such as torchvision's operators.
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return _quantised(_traced(head))
    finally:
        logging.disable(logging.NOTSET)


def _traced(head: Head) -> onnx.ModelProto:
    program = torch.onnx.export(
        head.eval(),
        (torch.zeros(2, FEATURES),),
        input_names=["views"],
        output_names=["region", "material"],
        dynamic_shapes=({0: "count"},),
        verbose=False,
    )
    assert program is not None
    graph = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    for node in graph.graph.node:
        del node.metadata_props[:]
    del graph.graph.metadata_props[:]
    del graph.graph.value_info[:]
    return graph


def _quantised(graph: onnx.ModelProto) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        quantised = Path(scratch, "head.onnx")
        # reduce_range, for the reason that the trunk's weights have seven bits.
        quantize_dynamic(graph, quantised, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
        return onnx.load(quantised).SerializeToString()
