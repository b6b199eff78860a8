"""Masks, in whatever way they were saved, as black-and-white images."""

from functools import reduce

import numpy as np
from PIL import Image, ImageChops

from matseek.errors import MatseekError
from matseek.photos.opening import ImageSource, open_image
from matseek.photos.orientation import read_orientation, turn_upright
from matseek.photos.photo import opacity


def read_mask(source: ImageSource, photo_size: tuple[int, int]) -> Image.Image:
    """The upright mask at its own size, in mode L: 255 where it selects and 0 elsewhere."""
    if isinstance(source, np.ndarray) and source.size and source.dtype.kind in "fiu" and source.ndim == 2:
        source = _selected(source)
    with open_image(source, "mask") as image:
        mask = turn_upright(_black_and_white(image), read_orientation(image))
    if not _same_shape(mask.size, photo_size):
        turned = _same_shape(mask.size[::-1], photo_size)
        raise MatseekError(
            f"The mask is {mask.width} x {mask.height} but the photo is {photo_size[0]} x {photo_size[1]}: "
            + ("draw the mask on the upright photo." if turned else "they must have the same aspect ratio.")
        )
    return mask


def threshold(grey: Image.Image) -> Image.Image:
    """White where an L image has more than half its own peak, so that 0/1 and 0/255 read alike."""
    levels = np.asarray(grey)
    return Image.fromarray((levels > levels.max() // 2) * np.uint8(255))


def _selected(values: np.ndarray) -> np.ndarray:
    """`threshold` for values of any range."""
    peak = np.fmax.reduce(values, axis=None)
    return values > max(peak / 2, 0)


def _black_and_white(image: Image.Image) -> Image.Image:
    if (alpha := opacity(image)) and (opaque := threshold(alpha)).getextrema()[0] == 0:
        return opaque
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(_selected(np.asarray(image))).convert("L")
    if image.mode in ("1", "L", "LA"):
        return threshold(image if image.mode == "L" else image.convert("L"))
    # The brightest channel, since labelling tools paint in pure red or blue.
    return threshold(reduce(ImageChops.lighter, image.convert("RGB").split()))


def _same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one size is the other scaled, give or take the rounding of a side."""
    return abs(first[0] * second[1] - first[1] * second[0]) < max(*first, *second)
