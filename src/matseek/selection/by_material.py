"""The usual selector: it takes the material under a click, wherever in the photo that is."""

from collections.abc import Callable

import numpy as np

from matseek.selection.canvas import Canvas
from matseek.selection.cells import trunk_picture
from matseek.selection.edges import EdgeSnapper
from matseek.selection.grouping import click_scores, part_scores
from matseek.selection.selector import Selector


class MaterialSelector(Selector):
    def __init__(self, canvas: Canvas, encode: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(canvas)
        pixels = trunk_picture(canvas.picture)
        grid = encode(pixels)
        self._shape, self._cells = grid.shape[:2], grid.reshape(-1, grid.shape[2])
        self._snap = EdgeSnapper(pixels, canvas.mask_size)

    def parts(self) -> list[np.ndarray]:
        scores = np.stack([self._snap(row.reshape(self._shape)) for row in part_scores(self._cells)])
        labels = scores.argmax(axis=0)
        masks = [(labels == label) & self._canvas.opaque for label in range(len(scores))]
        return sorted((mask for mask in masks if mask.any()), key=np.count_nonzero, reverse=True)

    def _scores(self, added: np.ndarray, excluded: np.ndarray) -> np.ndarray:
        scores = click_scores(self._cells, self._cells_at(added), self._cells_at(excluded))
        return self._snap(scores.reshape(self._shape))

    def _cells_at(self, places: np.ndarray) -> np.ndarray:
        columns, rows = ((places + 0.5) * self._shape[::-1] / self._canvas.mask_size).astype(int).T
        return rows * self._shape[1] + columns
