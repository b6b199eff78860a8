"""A photo with a mask or a box, as the region to search for."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from matseek.errors import MatseekError
from matseek.photos.mask import read_mask, threshold
from matseek.photos.opening import ImageSource
from matseek.photos.orientation import Box
from matseek.photos.photo import open_photo
from matseek.photos.region import Region, crop_to_mask

# A large region is reduced, but keeps twice the encoder's resolution.
MIN_AREA = 448 * 448
MIN_SIDE = 64


def read_region(
    photo: ImageSource, *, mask: ImageSource | None = None, box: Sequence[float] | None = None
) -> Region:
    """What a mask or a box selects of the upright photo, or else all of it, less what is transparent."""
    if mask is not None and box is not None:
        raise MatseekError("Give a mask or a box, not both.")
    with open_photo(photo) as opened:
        size = opened.size
        window = (0, 0, *size) if box is None else _checked_box(box, size)
        masks = []
        if mask is not None:
            masks.append(read_mask(mask, size))
            window = _narrowed(
                window, masks[-1], size, "The mask is empty: it selects no pixel of the photo."
            )
        transparent = "The photo is fully transparent where it was to be searched."
        if alpha := opened.alpha():
            masks.append(threshold(alpha))
            window = _narrowed(window, masks[-1], size, transparent)
        pixels = opened.pixels(window, _reduction(window))
    if not masks:
        return crop_to_mask(pixels)
    selected = np.logical_and.reduce([_fitted(each, window, size, pixels.shape) for each in masks])
    if not selected.any():
        raise MatseekError(transparent)
    return crop_to_mask(pixels, selected)


def refuse_fractions(coordinates: Sequence[float], what: str) -> None:
    """Shares of the width and height would be taken for the photo's first pixel."""
    if all(0 <= each <= 1 for each in coordinates) and any(each % 1 for each in coordinates):
        written = ",".join(f"{each:g}" for each in coordinates)
        raise MatseekError(f"The {what} {written} must be given in pixels, not in fractions of the photo.")


def _checked_box(box: Sequence[float], size: tuple[int, int]) -> Box:
    try:
        left, top, right, bottom = (round(edge) for edge in box)
    except (TypeError, ValueError, OverflowError):
        raise MatseekError(f"A box is four numbers, X0,Y0,X1,Y1, not {box!r}.") from None
    refuse_fractions(box, "box")
    written = f"{left},{top},{right},{bottom}"
    if left >= right or top >= bottom:
        raise MatseekError(
            f"The box {written} is empty: in X0,Y0,X1,Y1, X1 must exceed X0 and Y1 must exceed Y0."
        )
    # Clipping would hide a box that was measured on another size or turn of the photo.
    if left < 0 or top < 0 or right > size[0] or bottom > size[1]:
        raise MatseekError(f"The box {written} reaches outside the photo, which is {size[0]} x {size[1]}.")
    return left, top, right, bottom


def _narrowed(window: Box, mask: Image.Image, size: tuple[int, int], if_empty: str) -> Box:
    """The part of a window on a photo of `size` that lies within the bounds of what a mask selects."""
    if bounds := mask.getbbox():
        left = max(window[0], bounds[0] * size[0] // mask.width)
        top = max(window[1], bounds[1] * size[1] // mask.height)
        right = min(window[2], math.ceil(bounds[2] * size[0] / mask.width))
        bottom = min(window[3], math.ceil(bounds[3] * size[1] / mask.height))
        if left < right and top < bottom:
            return left, top, right, bottom
    raise MatseekError(if_empty)


def _reduction(window: Box) -> int:
    width, height = window[2] - window[0], window[3] - window[1]
    factor = 1
    while True:
        # Less one, as the window may lose a pixel to the grid of the reduced picture.
        columns, rows = width // (2 * factor) - 1, height // (2 * factor) - 1
        if columns * rows < MIN_AREA or min(columns, rows) < MIN_SIDE:
            return factor
        factor *= 2


def _fitted(mask: Image.Image, window: Box, size: tuple[int, int], shape: tuple[int, ...]) -> np.ndarray:
    """A mask's part under a window on a photo of `size`, resampled to an array's shape."""
    left, right = (edge * mask.width / size[0] for edge in window[::2])
    top, bottom = (edge * mask.height / size[1] for edge in window[1::2])
    coverage = mask.resize((shape[1], shape[0]), Image.Resampling.BOX, (left, top, right, bottom))
    return np.asarray(threshold(coverage)) > 0
