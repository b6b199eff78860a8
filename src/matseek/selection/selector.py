"""Select materials in one photo, again and again."""

import numpy as np

from matseek.errors import MatseekError
from matseek.photos.opening import ImageSource
from matseek.photos.region import Region
from matseek.selection.canvas import Canvas, Points
from matseek.selection.cells import CellEncoder, trunk_picture
from matseek.selection.edges import EdgeSnapper
from matseek.selection.grouping import click_scores, part_scores


class Selector:
    """Runs the trunk once, when it is made. It keeps no clicks, so threads may share one.

    Masks are boolean arrays with the photo's aspect ratio, of about 0.2 megapixels at most.
    """

    def __init__(self, canvas: Canvas, encoder: CellEncoder) -> None:
        self.size = canvas.size  # width and height of the upright photo
        self._canvas = canvas
        pixels = trunk_picture(canvas.picture)
        grid = encoder(pixels)
        self._shape, self._cells = grid.shape[:2], grid.reshape(-1, grid.shape[2])
        self._snap = EdgeSnapper(pixels, canvas.mask_size)

    def select(self, points: Points, exclude: Points = ()) -> np.ndarray:
        """Everything of the materials under `points`, less those under `exclude`."""
        added, excluded = self._canvas.locate(points), self._canvas.locate(exclude)
        if not len(added):
            raise MatseekError("A selection needs a point on the surface, besides those that it excludes.")
        scores = click_scores(self._cells, self._cells_at(added), self._cells_at(excluded))
        mask = (self._snap(scores.reshape(self._shape)) > 0) & self._canvas.opaque
        if not mask.any():
            raise MatseekError(
                "Nothing is left of the selection: the excluded points are on the same surface."
            )
        return mask

    def parts(self) -> list[np.ndarray]:
        """A mask for each material, largest first. No two overlap."""
        scores = np.stack([self._snap(row.reshape(self._shape)) for row in part_scores(self._cells)])
        labels = scores.argmax(axis=0)
        masks = [(labels == label) & self._canvas.opaque for label in range(len(scores))]
        return sorted((mask for mask in masks if mask.any()), key=np.count_nonzero, reverse=True)

    def region(self, mask: ImageSource) -> Region:
        """What to search for, given any mask with the photo's aspect ratio."""
        return self._canvas.region(mask)

    def _cells_at(self, places: np.ndarray) -> np.ndarray:
        columns, rows = ((places + 0.5) * self._shape[::-1] / self._canvas.mask_size).astype(int).T
        return rows * self._shape[1] + columns
