"""The colour space that a file without an ICC profile declares in some other way."""

import re
from pathlib import Path

from PIL import ExifTags, Image

from matseek import srgb
from matseek.photos import spaces
from matseek.photos.spaces import ColourSpace, Curve

# Code points of ITU-T H.273. Viewers show the remaining ones, BT.709's included, as sRGB.
_PRIMARIES = {9: spaces.REC2020_PRIMARIES, 12: spaces.P3_PRIMARIES}
_CURVES: dict[int, Curve] = {8: spaces.power_curve(1), 16: spaces.pq_curve, 18: spaces.hlg_curve}
# Pillow does not report these: PNG's cICP chunk, and the colr box of AVIF and HEIC.
_CODE_POINTS = {
    "PNG": re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL),
    **dict.fromkeys(("AVIF", "HEIF"), re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)),
}
_HEADER_BYTES = 1 << 16


def declared_space(image: Image.Image) -> ColourSpace | None:
    """None stands for sRGB."""
    return _code_point_space(image) or _png_gamma_space(image) or _camera_space(image)


def _code_point_space(image: Image.Image) -> ColourSpace | None:
    filename = getattr(image, "filename", "")
    if image.format not in _CODE_POINTS or not Path(filename).is_file():
        return None
    with Path(filename).open("rb") as file:
        found = _CODE_POINTS[image.format].search(file.read(_HEADER_BYTES))
    primaries, curve = (ord(found[1]), ord(found[2])) if found else (0, 0)
    if primaries not in _PRIMARIES and curve not in _CURVES:
        return None
    return ColourSpace.of_primaries(
        _PRIMARIES.get(primaries, spaces.SRGB_PRIMARIES), _CURVES.get(curve, srgb.to_linear)
    )


def _png_gamma_space(image: Image.Image) -> ColourSpace | None:
    gamma = image.info.get("gamma")
    # Programs write 1/2.2 when they mean sRGB.
    if image.format != "PNG" or not gamma or "srgb" in image.info or abs(gamma - 1 / 2.2) < 0.01:
        return None
    return ColourSpace.of_primaries(spaces.SRGB_PRIMARIES, spaces.power_curve(1 / gamma))


def _camera_space(image: Image.Image) -> ColourSpace | None:
    """A camera set to Adobe RGB embeds no profile, but writes the interoperability index R03."""
    if image.format not in ("JPEG", "MPO"):
        return None
    try:
        index = image.getexif().get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
    except (KeyError, SyntaxError, IndexError):  # no such directory, or damaged EXIF data
        return None
    if index != "R03":
        return None
    return ColourSpace.of_primaries(spaces.ADOBE_RGB_PRIMARIES, spaces.power_curve(563 / 256))
