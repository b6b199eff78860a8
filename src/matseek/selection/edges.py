"""Turn scores on the grid of cells into scores for pixels, with boundaries that follow the picture's."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from matseek.selection.cells import CELL_SIDE, tiles

_REACH = 2  # cells each way
_WINDOW = 2 * _REACH + 1
_COLOUR_SPREAD = 0.06
_DISTANCE_SPREAD = 0.8  # cells
_MOST_UNLIKE = 12  # keeps weights from vanishing for a pixel that is like no cell
_AXES = np.array([[0.3, 1.5, -0.6], [0.6, -1.5, -0.6], [0.1, 0, 1.2]], np.float32)  # lightness, and two hues


class EdgeSnapper:
    """Joint bilateral upsampling: a pixel averages the nearby cells that have its colour."""

    def __init__(self, pixels: np.ndarray, mask_size: tuple[int, int]) -> None:
        grid = tiles(pixels, CELL_SIDE)
        self._tiles = grid.reshape(*grid.shape[:2], -1, 3)
        self._colours = _neighbours(_colours(self._tiles).mean(axis=2))
        self._nearness = _nearness()
        self._mask_size = mask_size

    def upsample(self, scores: np.ndarray) -> np.ndarray:
        """A mask-sized array from a score for each cell. It is worked out only where the sign changes."""
        scores = scores.astype(np.float32)
        around = _neighbours(scores)
        mixed = _near(scores > 0) & _near(scores <= 0)
        values = around[mixed].reshape(-1, _WINDOW**2)
        sums = self._weights(mixed) @ np.stack([values, np.ones_like(values)], axis=2)
        fine = np.repeat(scores[..., None], CELL_SIDE**2, axis=2)
        fine[mixed] = sums[..., 0] / sums[..., 1]
        picture = fine.reshape(*scores.shape, CELL_SIDE, CELL_SIDE).swapaxes(1, 2)
        picture = picture.reshape(len(scores) * CELL_SIDE, -1)
        return np.asarray(Image.fromarray(picture).resize(self._mask_size, Image.Resampling.BILINEAR))

    def sample(self, cells: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For columns and rows of the mask: the unit vector of each pixel, and its cell's row and column."""
        pixels = ((places + 0.5) / self._mask_size)[:, ::-1] * cells.shape[:2] * CELL_SIDE
        at, within = np.divmod(pixels.astype(int), CELL_SIDE)
        weights = self._weights(tuple(at.T))[np.arange(len(at)), within @ (CELL_SIDE, 1)]
        around = _neighbours(cells)[tuple(at.T)].reshape(len(at), -1, _WINDOW**2)
        # Squared, so that a click on a thin part is not watered down by what is around it.
        vectors = np.vecdot(around, (weights / weights.max(axis=1, keepdims=True))[:, None] ** 2)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), at

    def _weights(self, chosen: np.ndarray | tuple[np.ndarray, ...]) -> np.ndarray:
        """Chosen cells x their pixels x the cells around."""
        own, theirs = _colours(self._tiles[chosen]), self._colours[chosen].reshape(-1, 3, _WINDOW**2)
        logs = own @ theirs
        logs -= (own**2).sum(axis=2, keepdims=True) / 2
        logs -= (theirs**2).sum(axis=1, keepdims=True) / 2
        np.maximum(logs, -_MOST_UNLIKE, out=logs)
        logs += self._nearness
        return np.exp(logs, out=logs)


def _colours(pixels: np.ndarray) -> np.ndarray:
    return pixels.astype(np.float32) @ (_AXES / np.float32(255 * _COLOUR_SPREAD))


def _neighbours(grid: np.ndarray) -> np.ndarray:
    padding = [(_REACH, _REACH)] * 2 + [(0, 0)] * (grid.ndim - 2)
    return sliding_window_view(np.pad(grid, padding, "edge"), (_WINDOW, _WINDOW), axis=(0, 1))


def _near(cells: np.ndarray) -> np.ndarray:
    """The cells, and those that touch them."""
    padded = np.pad(cells, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


def _nearness() -> np.ndarray:
    """The log weight of each cell of a window, for each pixel of the one at its centre."""
    pixel = (np.arange(CELL_SIDE) + 0.5) / CELL_SIDE - 0.5
    along = -((pixel[:, None] - np.arange(-_REACH, _REACH + 1)) ** 2) / (2 * _DISTANCE_SPREAD**2)
    return (along[:, None, :, None] + along[None, :, None, :]).reshape(CELL_SIDE**2, -1).astype(np.float32)
