"""The usual selector: it takes the material under a click, wherever in the photo that is."""

from collections.abc import Callable

import numpy as np

from matseek.selection.canvas import Canvas
from matseek.selection.cells import trunk_picture
from matseek.selection.edges import EdgeSnapper
from matseek.selection.grouping import MIN_SHARE, Grouping
from matseek.selection.selector import Selector


class MaterialSelector(Selector):
    def __init__(self, canvas: Canvas, encode: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(canvas)
        pixels = trunk_picture(canvas.picture)
        self._cells = encode(pixels)
        self._grouping = Grouping(self._cells)
        self._edges = EdgeSnapper(pixels, canvas.mask_size)

    def parts(self) -> list[np.ndarray]:
        opaque = self._canvas.opaque
        scores = np.stack([self._edges.upsample(part) for part in self._grouping.part_scores()])
        labels = np.where((scores.max(axis=0) > 0) & opaque, scores.argmax(axis=0), -1)
        masks = sorted((labels == label for label in range(len(scores))), key=np.count_nonzero, reverse=True)
        large = [mask for mask in masks if mask.sum() >= MIN_SHARE * opaque.sum()]
        return [mask for mask in large if not _is_outline(mask)] or [opaque.copy()]

    def _scores(self, added: np.ndarray, excluded: np.ndarray) -> np.ndarray:
        vectors, places = self._edges.sample(self._cells, np.concatenate([added, excluded]))
        return self._edges.upsample(self._grouping.click_scores(vectors, places, len(added)))


def _is_outline(mask: np.ndarray) -> bool:
    """Whether most of a mask is within two pixels of its edge: the seams between parts are alike too."""
    core = mask[2:-2, 2:-2] & mask[:-4, 2:-2] & mask[4:, 2:-2] & mask[2:-2, :-4] & mask[2:-2, 4:]
    return bool(core.sum() < 0.35 * mask.sum())
