"""Describe a picture as a grid of cells whose vectors are alike where the material is."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.encoder.features import Int8Trunk
from matseek.encoder.patches import PATCH_SIDE, Patches, grid_positions
from matseek.encoder.runtime import open_session
from matseek.encoder.trunk_spec import WIDTH

NETWORK_FILE = Path(__file__).with_name("cells.onnx")
CELL_SIDE = PATCH_SIDE // 2
BLOCKS = (2, 4, 6, 9, 12)
COLOUR_FEATURES = 9
_MIN_PATCHES, _MAX_PATCHES = 400, 768
_OPPONENTS = np.array([[0.3, 4, 0], [0.6, -4, -4], [0.1, 0, 4]], np.float32)


def trunk_picture(picture: Image.Image) -> np.ndarray:
    """The picture resampled to a whole number of patches each way."""
    patches = np.clip(picture.width * picture.height / PATCH_SIDE**2, _MIN_PATCHES, _MAX_PATCHES)
    columns = np.clip(round(math.sqrt(patches * picture.width / picture.height)), 4, patches // 4)
    size = (int(columns) * PATCH_SIDE, round(patches / columns) * PATCH_SIDE)
    return np.asarray(picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2))


class CellEncoder:
    def __init__(self, trunk: Int8Trunk) -> None:
        self._trunk = trunk
        self._network = open_session(NETWORK_FILE, threads=1)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Rows x columns of unit vectors, from what `trunk_picture` gives."""
        inputs = {"tokens": patch_tokens(self._trunk, pixels)[None], "colours": cell_colours(pixels)[None]}
        return self._network.run(None, inputs)[0][0]


def cell_colours(pixels: np.ndarray) -> np.ndarray:
    """Rows x columns x COLOUR_FEATURES: each cell's colour and contrast, which the trunk makes little of."""
    cells = tiles(pixels, CELL_SIDE).reshape(len(pixels) // CELL_SIDE, -1, CELL_SIDE**2, 3)
    opponents = np.log((cells + np.float32(8)) / 128) @ _OPPONENTS
    contrast = np.log(opponents.std(axis=2) + 0.01) / 2 + 1.5
    return np.concatenate(
        [cells.mean(axis=2, dtype=np.float32) / 64 - 2, opponents.mean(axis=2), contrast], axis=2
    )


def patch_tokens(trunk: Int8Trunk, pixels: np.ndarray) -> np.ndarray:
    """Rows x columns x BLOCKS x the trunk's width."""
    tokens = trunk.tokens(_whole_patches(pixels), BLOCKS)
    return tokens.reshape(len(pixels) // PATCH_SIDE, -1, len(BLOCKS), WIDTH)


def tiles(pixels: np.ndarray, side: int) -> np.ndarray:
    """Rows x columns of squares, each side x side x 3."""
    return pixels.reshape(len(pixels) // side, side, -1, side, 3).swapaxes(1, 2)


def _whole_patches(pixels: np.ndarray) -> Patches:
    grid = tiles(pixels, PATCH_SIDE)
    patches = grid.reshape(-1, *grid.shape[2:])
    return Patches(patches, np.ones(patches.shape[:3], bool), grid_positions(*grid.shape[:2]))
