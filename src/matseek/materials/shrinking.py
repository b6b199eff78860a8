"""Shrink a picture that arrives in strips, so that it never has to be in memory whole."""

import math
from collections.abc import Iterable

import numpy as np
from PIL import Image

STRIP_PIXELS = 1 << 20


def shrunk_size(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    scale = min(1.0, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def block_side(size: tuple[int, int], max_side: int) -> int:
    """Pixels are first averaged in squares of a power of two, as JPEG's own reduced decoding does."""
    return 1 << max(0, (max(size) // max_side).bit_length() - 1)


def shrink(
    strips: Iterable[np.ndarray], extent: tuple[float, float], block: int, target: tuple[int, int]
) -> np.ndarray:
    """H x W x C floats of size `target`, from strips of any height. Integers become 0..1.

    `extent` is the picture's size in the strips' pixels, fractional where a decoder has reduced it.
    """
    width, height = math.ceil(extent[0]), math.ceil(extent[1])
    columns = np.arange(0, width, block)
    sums = None
    top = 0
    for strip in strips:
        if sums is None:
            sums = np.zeros((-(-height // block), len(columns), strip.shape[2]), np.float32)
        scale = np.float32(1 / np.iinfo(strip.dtype).max if strip.dtype.kind == "u" else 1)
        first, last = top // block, (top + len(strip) - 1) // block
        sums[first : last + 1] += _block_sums(strip, top, block, columns) * scale
        top += len(strip)
    assert sums is not None
    if block > 1:  # the last row and column of squares may be cut short
        counts = np.outer(np.diff([*range(0, height, block), height]), np.diff([*columns, width]))
        sums /= counts[..., None]
    return resize(sums, target, (extent[0] / block, extent[1] / block))


def _block_sums(strip: np.ndarray, top: int, block: int, columns: np.ndarray) -> np.ndarray:
    if block == 1:
        return strip
    parts = np.split(strip, range(block - top % block, len(strip), block))
    rows = np.stack([part.sum(axis=0, dtype=np.float32) for part in parts])
    return np.add.reduceat(rows, columns, axis=1)


def resize(
    values: np.ndarray, size: tuple[int, int], extent: tuple[float, float] | None = None
) -> np.ndarray:
    """H x W x C floats at another size. `extent` is how much of them the picture covers, if not all."""
    whole = (values.shape[1], values.shape[0])
    if size == whole and extent in (None, whole):
        return values
    right, bottom = extent or whole
    box = (0, 0, right, bottom)
    planes = (Image.fromarray(np.ascontiguousarray(plane)) for plane in np.moveaxis(values, 2, 0))
    return np.stack([np.asarray(plane.resize(size, Image.Resampling.HAMMING, box)) for plane in planes], 2)
