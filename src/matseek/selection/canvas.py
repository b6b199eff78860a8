"""A photo at the sizes that selection works at."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from matseek.errors import MatseekError
from matseek.photos.mask import threshold
from matseek.photos.opening import ImageSource
from matseek.photos.photo import open_photo
from matseek.photos.query import read_region, refuse_fractions
from matseek.photos.region import Region

Points = Sequence[float] | Sequence[Sequence[float]] | np.ndarray  # x and y in the upright photo, or several
MAX_POINTS = 64

_DETAIL_AREA = 1_500_000
_MASK_AREA = 512 * 384


class Canvas:
    """Holds at most 1.5 megapixels, however large the photo is."""

    def __init__(self, photo: ImageSource) -> None:
        with open_photo(photo) as opened:
            self.size = width, height = opened.size
            alpha = opened.alpha()
            excess = min(math.sqrt(width * height / _DETAIL_AREA), min(width, height) / 2)
            pixels = opened.pixels((0, 0, width, height), 2 ** int(math.log2(max(1, excess))))
        self.picture = Image.fromarray(pixels).resize(_within(self.size, _DETAIL_AREA))
        self.mask_size = _within(self.size, _MASK_AREA)
        self.opaque = np.ones(self.mask_size[::-1], bool)
        if alpha:
            self.opaque = np.asarray(threshold(alpha.resize(self.mask_size, Image.Resampling.BOX))) > 0
            if not self.opaque.any():
                raise MatseekError("The photo is fully transparent.")

    def locate(self, points: Points) -> np.ndarray:
        """A mask's column and row for one point, or for each of several."""
        try:
            places = np.atleast_2d(np.array(points, float)) if len(points) else np.empty((0, 2))
        except (TypeError, ValueError, OverflowError):
            places = np.empty(0)
        if places.shape[1:] != (2,) or not np.isfinite(places).all():
            raise MatseekError(f"A point is two numbers, X,Y, not {points!r}.")
        if len(places) > MAX_POINTS:
            raise MatseekError(f"A selection takes at most {MAX_POINTS} points, not {len(places)}.")
        width, height = self.size
        for x, y in places:
            refuse_fractions((x, y), "point")
            if not (0 <= x < width and 0 <= y < height):
                raise MatseekError(
                    f"The point {x:g},{y:g} is outside the photo, which is {width} x {height}."
                )
        return ((np.floor(places) + 0.5) * self.mask_size / self.size).astype(int)

    def region(self, mask: ImageSource) -> Region:
        return read_region(self.picture, mask=mask)


def _within(size: tuple[int, int], area: int) -> tuple[int, int]:
    """The size scaled down to about an area. Only the shorter side is rounded, as masks' checks allow."""
    longer = max(size)
    scaled = min(longer, round(longer * math.sqrt(area / (size[0] * size[1]))))
    return max(1, round(size[0] * scaled / longer)), max(1, round(size[1] * scaled / longer))
