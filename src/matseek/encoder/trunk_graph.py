"""Turn DINOv2-S's published weights into an int8 ONNX graph over a free set of patches."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from safetensors.numpy import load_file

from matseek.encoder.patches import PATCH_SIDE, POSITION_GRID
from matseek.encoder.trunk_spec import (
    HEADS,
    PIXEL_MEAN,
    PIXEL_STD,
    POOLED_BLOCKS,
    TRUNK_FEATURES,
    WIDTH,
    tokens_output,
)

_FUSED = "com.microsoft"
# Seven bits: processors without VNNI add pairs of products in 16 bits, which eight would saturate.
_WEIGHT_LIMIT = 63


def build_trunk(pretrained: Path) -> bytes:
    """The serialised graph: `patches`, `positions` and `weights` in, pooled `features` out.

    The normalised tokens of each pooled block are outputs too, which costs nothing: pooling needs them.
    """
    graph = _TrunkGraph(load_file(pretrained))
    tokens = graph.embed()
    pooled = []
    for block in range(1, POOLED_BLOCKS[-1] + 1):
        tokens = graph.block(tokens, f"encoder.layer.{block - 1}")
        if block in POOLED_BLOCKS:
            pooled += graph.pool(tokens, tokens_output(block))
    class_token = graph.node("Gather", tokens, np.array([0]), axis=1)
    return graph.finish(graph.node("Concat", graph.norm(class_token, "layernorm"), *pooled, axis=2))


class _TrunkGraph:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        # The class token takes no part in pooling.
        self.token_weights = self.node("Concat", np.zeros((1, 1, 1), np.float32), "weights", axis=2)

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: np.ndarray) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def embed(self) -> str:
        kernel = self.weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
        kernel = kernel / PIXEL_STD[:, None]
        bias = self.weights["embeddings.patch_embeddings.projection.bias"]
        bias = bias - np.einsum("yxcw,c->w", kernel, PIXEL_MEAN)
        table = self.weights["embeddings.position_embeddings"][0]
        projected = self.node("MatMul", "patches", kernel.reshape(-1, WIDTH))
        placed = self.node("Add", projected, self.node("Gather", _regrid(table[1:]) + bias, "positions"))
        return self.node("Concat", self.weights["embeddings.cls_token"] + table[0], placed, axis=1)

    def block(self, tokens: str, name: str) -> str:
        normed = self.norm(tokens, f"{name}.norm1")
        parts = [
            self.linear(normed, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", *parts, num_heads=HEADS, domain=_FUSED)
        update = self.linear(attended, f"{name}.attention.output.dense", f"{name}.layer_scale1.lambda1")
        tokens = self.node("Add", tokens, update)
        hidden = self.linear(self.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = self.node("Gelu", hidden, domain=_FUSED)
        return self.node(
            "Add", tokens, self.linear(hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2.lambda1")
        )

    def norm(self, tokens: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", tokens, gain, bias, epsilon=1e-6)

    def linear(self, tokens: str, name: str, gain_name: str | None = None) -> str:
        matrix = self.weights[f"{name}.weight"].T
        gain = self.weights[gain_name] if gain_name else np.float32(1)
        step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _WEIGHT_LIMIT
        quantised = np.round(matrix / step).astype(np.int8)
        bias = self.weights[f"{name}.bias"] * gain
        return self.node("DynamicQuantizeMatMul", tokens, quantised, step * gain, "", bias, domain=_FUSED)

    def pool(self, tokens: str, output: str) -> list[str]:
        self.node("LayerNormalization", tokens, np.ones(WIDTH, np.float32), epsilon=1e-6)
        normed = self.nodes[-1].output[0] = output
        mean = self.node("MatMul", self.token_weights, normed)
        centred = self.node("Sub", normed, mean)
        variance = self.node("MatMul", self.token_weights, self.node("Mul", centred, centred))
        return [mean, self.node("Sqrt", variance)]

    def finish(self, features: str) -> bytes:
        self.nodes.append(helper.make_node("Identity", [features], ["features"]))
        inputs = [
            helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, "count", 3 * PATCH_SIDE**2]),
            helper.make_tensor_value_info("positions", TensorProto.INT64, [1, "count"]),
            helper.make_tensor_value_info("weights", TensorProto.FLOAT, [1, 1, "count"]),
        ]
        outputs = [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, 1, TRUNK_FEATURES])]
        outputs += [
            helper.make_tensor_value_info(tokens_output(block), TensorProto.FLOAT, [1, "tokens", WIDTH])
            for block in POOLED_BLOCKS
        ]
        graph = helper.make_graph(self.nodes, "trunk", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()


def _regrid(table: np.ndarray) -> np.ndarray:
    side = round(len(table) ** 0.5)
    planes = [
        Image.fromarray(plane.reshape(side, side)).resize((POSITION_GRID,) * 2, Image.Resampling.BICUBIC)
        for plane in table.T
    ]
    return np.dstack([*map(np.asarray, planes)]).reshape(-1, WIDTH)
