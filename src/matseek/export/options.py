"""Sizes, resolutions and tints, as users type them."""

import math
import re
from collections.abc import Sequence

import numpy as np
from PIL import ImageColor

from matseek.errors import MatseekError

Size = tuple[float, float]
SizeLike = float | str | Sequence[float]


def parse_size(size: SizeLike, what: str, aspect: float = 1.0) -> Size:
    """Width and height in metres. A width alone is given the height `aspect` times itself."""
    try:
        if isinstance(size, str):
            sides = [float(part.strip().removesuffix("m")) for part in re.split("[xX*\u00d7]", size)]
        else:
            sides = [float(part) for part in np.atleast_1d(size)]
    except (TypeError, ValueError):
        sides = []
    if len(sides) not in (1, 2) or not all(math.isfinite(side) and 1e-6 <= side <= 1e6 for side in sides):
        raise MatseekError(f"The {what} is a width in metres, or WIDTHxHEIGHT such as 4x2.5, not {size}.")
    return sides[0], sides[1] if sides[1:] else round(sides[0] * aspect, 9)


def parse_tint(tint: str) -> bytes:
    """Red, green and blue in sRGB. The # is optional, since a shell takes it for a comment."""
    try:
        color = ImageColor.getrgb(re.sub("^(?=[0-9A-Fa-f]{6}$)", "#", tint.strip()))
    except (ValueError, TypeError, AttributeError):
        raise MatseekError(f"The tint is a colour such as c08040 or tan, not {tint}.") from None
    return bytes(min(level, 255) for level in color[:3])


def parse_resolution(resolution: str) -> int:
    """In K, from 2k, 2K or 2048."""
    if found := re.fullmatch(r"([1-9]\d?)[kK]|(1024|2048|4096|8192|16384)", str(resolution).strip()):
        return int(found[1]) if found[1] else int(found[2]) // 1024
    raise MatseekError(f"The resolution is written as 1k, 2k, 4k or 8k, not {resolution}.")
