"""Turn scores on the grid of cells into scores for pixels, with boundaries that follow the picture's."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from matseek.selection.cells import CELL_SIDE, tiles

_REACH = 2  # cells each way
_WINDOW = 2 * _REACH + 1
_COLOUR_SPREAD = 0.12
_DISTANCE_SPREAD = 0.8  # cells


class EdgeSnapper:
    """Joint bilateral upsampling: a pixel averages the nearby cells that have its colour."""

    def __init__(self, pixels: np.ndarray, mask_size: tuple[int, int]) -> None:
        grid = tiles(pixels, CELL_SIDE)
        self._tiles = grid.reshape(*grid.shape[:2], -1, 3)
        self._colours = _neighbours(_colours(self._tiles).mean(axis=2))
        self._mask_size = mask_size

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """A mask-sized array from a score for each cell. Only the sign matters away from boundaries."""
        rows, columns = scores.shape
        around = _neighbours(scores.astype(np.float32))
        mixed = (around > 0).any(axis=(2, 3)) & (around <= 0).any(axis=(2, 3))
        fine = np.repeat(scores.astype(np.float32)[..., None], CELL_SIDE**2, axis=2)
        theirs = self._colours[mixed].reshape(-1, 3, _WINDOW**2)
        own = _colours(self._tiles[mixed])
        closeness = own @ theirs + (_NEARNESS - (theirs**2).sum(axis=1, keepdims=True) / 2)
        closeness -= (own**2).sum(axis=2, keepdims=True) / 2
        weights = np.exp(np.maximum(closeness, _NEARNESS - 12))
        values = around[mixed].reshape(-1, _WINDOW**2)
        sums = weights @ np.stack([values, np.ones_like(values)], axis=2)
        fine[mixed] = sums[..., 0] / sums[..., 1]
        picture = (
            fine.reshape(rows, columns, CELL_SIDE, CELL_SIDE).swapaxes(1, 2).reshape(rows * CELL_SIDE, -1)
        )
        return np.asarray(Image.fromarray(picture).resize(self._mask_size, Image.Resampling.BILINEAR))


def _colours(pixels: np.ndarray) -> np.ndarray:
    """Lightness and two opponent colours, in units of the spread."""
    axes = np.array([[0.3, 1.5, -0.6], [0.6, -1.5, -0.6], [0.1, 0, 1.2]], np.float32)
    return pixels @ (axes / np.float32(255 * _COLOUR_SPREAD))


def _neighbours(grid: np.ndarray) -> np.ndarray:
    padding = [(_REACH, _REACH)] * 2 + [(0, 0)] * (grid.ndim - 2)
    return sliding_window_view(np.pad(grid, padding, "edge"), (_WINDOW, _WINDOW), axis=(0, 1))


def _nearness() -> np.ndarray:
    """The log weight of each cell of a window, for each pixel of the one at its centre."""
    pixel = (np.arange(CELL_SIDE) + 0.5) / CELL_SIDE - 0.5
    along = -((pixel[:, None] - np.arange(-_REACH, _REACH + 1)) ** 2) / (2 * _DISTANCE_SPREAD**2)
    return (along[:, None, :, None] + along[None, :, None, :]).reshape(CELL_SIDE**2, -1).astype(np.float32)


_NEARNESS = _nearness()
