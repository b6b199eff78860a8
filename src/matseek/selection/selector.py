"""Select surfaces in one photo, again and again."""

from abc import ABC, abstractmethod

import numpy as np

from matseek.errors import MatseekError
from matseek.photos.opening import ImageSource
from matseek.photos.region import Region
from matseek.selection.canvas import Canvas, Points


class Selector(ABC):
    """Runs its model on the photo once, when it is made. It keeps no clicks, so threads may share one.

    Masks are boolean arrays with the photo's aspect ratio, of about 0.2 megapixels at most.
    """

    def __init__(self, canvas: Canvas) -> None:
        self.size = canvas.size  # width and height of the upright photo
        self.picture = canvas.picture  # the upright photo in sRGB, at 1.5 megapixels or fewer
        self._canvas = canvas

    def select(self, points: Points, exclude: Points = ()) -> np.ndarray:
        """Everything of the materials under `points`, less those under `exclude`."""
        added, excluded = self._canvas.locate(points), self._canvas.locate(exclude)
        if not len(added):
            raise MatseekError("A selection needs a point on the surface, besides those that it excludes.")
        if not self._canvas.opaque[added[:, 1], added[:, 0]].all():
            raise MatseekError("The photo is transparent at a point that was to be selected.")
        if {*map(tuple, added)} & {*map(tuple, excluded)}:
            raise MatseekError("The same place is both selected and excluded.")
        mask = (self._scores(added, excluded) > 0) & self._canvas.opaque
        # Whatever a model makes of an edge, the user's word holds for the pixel itself.
        mask[added[:, 1], added[:, 0]], mask[excluded[:, 1], excluded[:, 0]] = True, False
        return mask

    def region(self, mask: ImageSource) -> Region:
        """What to search for, given any mask with the photo's aspect ratio."""
        return self._canvas.region(mask)

    @abstractmethod
    def parts(self) -> list[np.ndarray]:
        """A mask for each material, largest first. No two overlap."""

    @abstractmethod
    def _scores(self, added: np.ndarray, excluded: np.ndarray) -> np.ndarray:
        """Mask-sized, and positive where selected, given columns and rows of the mask."""
