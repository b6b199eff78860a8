"""Inference: a frozen DINOv2-S and a trained head, in int8 on ONNX Runtime."""

from matseek.encoder.encoder import MATERIAL_ROLES, MATERIAL_SIDE, Encoder

__all__ = ["MATERIAL_ROLES", "MATERIAL_SIDE", "Encoder"]
