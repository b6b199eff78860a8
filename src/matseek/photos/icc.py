"""Embedded ICC profiles: through LittleCMS for 8 bits, and as curves and primaries for 16."""

import io
import struct

import numpy as np
from PIL import Image, ImageCms

from matseek.photos.spaces import ColourSpace, Curve

_SRGB = ImageCms.createProfile("sRGB")
_PARAMETER_COUNTS = (1, 3, 4, 5, 7)  # by kind of parametric curve


def apply_profile(image: Image.Image, profile: bytes) -> Image.Image | None:
    """An L, RGB, CMYK or LAB image in sRGB; None if the profile is damaged or for other channels."""
    try:
        return ImageCms.profileToProfile(image, io.BytesIO(profile), _SRGB, outputMode="RGB")
    except ImageCms.PyCMSError:
        return None


def profile_space(profile: bytes) -> ColourSpace | None:
    """The space of a grey or matrix profile; None if it is damaged or made of look-up tables."""
    try:
        (count,) = struct.unpack_from(">I", profile, 128)
        entries = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
        tags = {name: memoryview(profile)[start : start + size] for name, start, size in entries}
        if b"A2B0" in tags:
            return None
        if b"kTRC" in tags:
            return ColourSpace([_curve(tags[b"kTRC"])] * 3, np.eye(3))
        to_xyz = np.stack([_fixed_point(tags[name], 8, 3) for name in (b"rXYZ", b"gXYZ", b"bXYZ")], 1)
        curves = [_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC")]
    except (KeyError, IndexError, ValueError, struct.error):
        return None
    colorants = (_SRGB.red_colorant, _SRGB.green_colorant, _SRGB.blue_colorant)
    srgb_to_xyz = np.array([colorant[0] for colorant in colorants if colorant]).T
    return ColourSpace(curves, np.linalg.solve(srgb_to_xyz, to_xyz))


def _fixed_point(tag: memoryview, offset: int, count: int) -> np.ndarray:
    return np.frombuffer(tag, ">i4", count, offset) / 65536


def _curve(tag: memoryview) -> Curve:
    """A tone curve with its black point brought to zero, as LittleCMS does."""
    stated = _stated_curve(tag)
    black = stated(np.zeros(1))[0]
    if not black < 0.5:
        raise ValueError("The curve does not start at black.")
    return lambda x: (stated(x) - black) / (1 - black)


def _stated_curve(tag: memoryview) -> Curve:
    """A `curv` or `para` tag."""
    if tag[:4] == b"curv":
        table = np.frombuffer(tag, ">u2", struct.unpack_from(">I", tag, 8)[0], 12)
        if len(table) > 1:
            return lambda x: np.interp(x, np.linspace(0, 1, len(table)), table / 65535)
        return lambda x: x ** (table[0] / 256 if len(table) else 1)
    (kind,) = struct.unpack_from(">H", tag, 8)
    given = _fixed_point(tag, 12, _PARAMETER_COUNTS[kind])
    g, a, b, c, d, e, f = np.concatenate([given, (1, 1, 0, 0, 0, 0, 0)[len(given) :]])
    if kind <= 2:
        return lambda x: np.maximum(a * x + b, 0) ** g + c
    return lambda x: np.where(x >= d, np.maximum(a * x + b, 0) ** g + e, c * x + f)
