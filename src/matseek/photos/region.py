"""The part of a picture that a query is about."""

from dataclasses import dataclass

import numpy as np

from matseek.errors import MatseekError


@dataclass(frozen=True, eq=False)
class Region:
    """Pixels cropped to the bounds of a surface, and which of them belong to it."""

    pixels: np.ndarray  # H x W x 3, 8-bit sRGB
    mask: np.ndarray  # H x W, bool


def crop_to_mask(pixels: np.ndarray, mask: np.ndarray | None = None) -> Region:
    """The region of a picture under a mask of the same size; all of it without one."""
    if mask is None:
        return Region(pixels, np.ones(pixels.shape[:2], bool))
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        raise MatseekError("The mask is empty: it selects no pixel of the photo.")
    window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return Region(pixels[window], mask[window])
