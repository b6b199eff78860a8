"""A trained head as an int8 ONNX graph, and back."""

import tempfile
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array

from matseek.encoder.features import FEATURES
from matseek.encoder.trained import TrainedModel
from matseek.research.networks.graphs import quantise, trace
from matseek.research.training.head import Head
from matseek.research.training.settings import Settings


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


def import_head(model: TrainedModel, settings: Settings) -> Head:
    """The graph keeps the parameters' names, and holds the larger matrices transposed, in int8."""
    stored = {each.name: to_array(each) for each in onnx.load(model.head).graph.initializer}

    def parameter(name: str) -> torch.Tensor:
        if name in stored:
            return torch.tensor(stored[name])
        return torch.tensor(stored[f"{name}_Transposed_quantized"] * stored[f"{name}_Transposed_scale"]).T

    head = Head(settings)
    head.load_state_dict({name: parameter(name) for name in head.state_dict()})
    return head.eval()
