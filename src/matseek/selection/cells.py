"""Describe a picture as a grid of cells whose vectors are alike where the material is."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.encoder.features import Int8Trunk
from matseek.encoder.patches import PATCH_SIDE, POSITION_GRID, Patches
from matseek.encoder.pretrained import prepared_trunk

CELL_SIDE = PATCH_SIDE // 2
_MAX_PATCHES = 768


def trunk_picture(picture: Image.Image) -> np.ndarray:
    """The picture resampled to a whole number of patches each way."""
    patches = np.clip(picture.width * picture.height / PATCH_SIDE**2, 400, _MAX_PATCHES)
    columns = np.clip(round(math.sqrt(patches * picture.width / picture.height)), 4, patches // 4)
    size = (int(columns) * PATCH_SIDE, round(patches / columns) * PATCH_SIDE)
    return np.asarray(picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2))


class CellEncoder:
    def __init__(self, local_weights: Path | None = None, threads: int | None = None) -> None:
        self._trunk = Int8Trunk(prepared_trunk(local_weights), threads)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Rows x columns x features, of unit length, from what `trunk_picture` gives."""
        tokens = self._trunk.tokens(whole_patches(pixels), (4, 9))
        tokens -= tokens.mean(axis=0)
        tokens = tokens @ np.linalg.eigh(tokens.T @ tokens)[1][:, -48:]
        grid = tokens.reshape(len(pixels) // PATCH_SIDE, -1, 48).repeat(2, 0).repeat(2, 1)
        return grid / (np.linalg.norm(grid, axis=2, keepdims=True) + 1e-6)


def tiles(pixels: np.ndarray, side: int) -> np.ndarray:
    """Rows x columns of squares, each side x side x 3."""
    return pixels.reshape(len(pixels) // side, side, -1, side, 3).swapaxes(1, 2)


def whole_patches(pixels: np.ndarray) -> Patches:
    grid = tiles(pixels, PATCH_SIDE)
    down, across = (
        ((np.arange(count) + 0.5) * POSITION_GRID / count).astype(np.int64) for count in grid.shape[:2]
    )
    patches = grid.reshape(-1, *grid.shape[2:])
    return Patches(
        patches, np.ones(patches.shape[:3], bool), (down[:, None] * POSITION_GRID + across).ravel()
    )
