"""Facts about the frozen trunk, DINOv2-S."""

import numpy as np

REPOSITORY = "facebook/dinov2-small"
WEIGHTS_FILE = "model.safetensors"
WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
# Raise this when the graph changes, so that cached copies are built again.
GRAPH_VERSION = 1

WIDTH = 384
HEADS = 6
PIXEL_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
PIXEL_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255

# Early blocks hold colour and grain, late ones what kind of thing the surface is.
POOLED_BLOCKS = (1, 2, 4, 6, 9, 12)
# The class token, then each pooled block's mean and deviation.
TRUNK_FEATURES = WIDTH * (1 + 2 * len(POOLED_BLOCKS))


def tokens_output(block: int) -> str:
    """The graph's name for a pooled block's tokens, of which the class token is the first."""
    return f"tokens_{block}"
