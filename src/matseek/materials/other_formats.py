"""PNG, TIFF, EXR, TGA, WebP and BMP through OpenImageIO, which keeps 16 bits and reads in strips."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO

from matseek.materials.shrinking import STRIP_PIXELS
from matseek.materials.stored_image import StoredImage, check_size

_EXR_CHUNK_ROWS = 256  # DWAB's; a multiple of every other compression's
_PNG_SIZE_BYTE, _PNG_INTERLACE_BYTE = 16, 28
_PNG_TRAILER_BYTES = 1 << 18  # some programs add data of their own after the end


@contextmanager
def open_other(path: Path, head: bytes, *, keep_floats: bool) -> Iterator[StoredImage]:
    """Without `keep_floats`, floats are clipped to 0..1 and given as 16-bit integers."""
    if head.startswith(b"\x89PNG"):
        _check_png(path, head)
    settings = OpenImageIO.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)  # alpha is often data, and must not scale the rest
    file = OpenImageIO.ImageInput.open(str(path), settings)
    if file is None:
        raise OSError(_failure(OpenImageIO))
    try:
        spec, file_format = file.spec(), file.format_name()
        check_size(spec.width, spec.height)
        if "LAB" in spec.get_string_attribute("tiff:ColorSpace"):
            raise OSError("its colours are in Lab; save it as RGB")
        is_float = spec.format.basetype in (OpenImageIO.HALF, OpenImageIO.FLOAT, OpenImageIO.DOUBLE)
        says_linear = file_format == "png" and spec.get_string_attribute("oiio:ColorSpace").startswith("lin")
        profile = spec.getattribute("ICCProfile")
        yield StoredImage(
            (spec.width, spec.height),
            lambda: _strips(file, spec, file_format, is_float and keep_floats),
            _memory(spec, file_format, head),
            linear=is_float or says_linear,
            profile=None if profile is None or is_float else bytes(profile),
            orientation=spec.get_int_attribute("Orientation", 1),
            bits=32 if is_float else 8 if spec.format.size() == 1 else 16,
            common_format="png" if file_format == "png" else None,
        )
    finally:
        file.close()


def _check_png(path: Path, head: bytes) -> None:
    """libpng would find a file cut short only after decoding the rest, and print to the terminal."""
    check_size(*struct.unpack_from(">II", head, _PNG_SIZE_BYTE))
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _PNG_TRAILER_BYTES))
        if b"\0\0\0\0IEND" not in file.read():
            raise OSError("it is cut short")


def _failure(source: Any) -> str:
    detail = source.geterror().strip().partition("\n")[0]
    return f"it is damaged or cut short ({detail})" if detail else "it is damaged or cut short"


def _strip_rows(spec: Any, file_format: str) -> int:
    """A whole number of the file's own chunks, so that none is decoded twice."""
    chunk = spec.tile_height or (_EXR_CHUNK_ROWS if file_format == "openexr" else 1)
    return chunk * max(1, STRIP_PIXELS // (spec.width * chunk))


def _memory(spec: Any, file_format: str, head: bytes) -> int:
    row = spec.width * spec.nchannels * spec.format.size()
    if file_format == "webp":
        return spec.width * spec.height * (8 if b"VP8L" in head else 4)  # lossless has a second copy
    if file_format == "targa" or (file_format == "png" and head[_PNG_INTERLACE_BYTE]):
        return row * spec.height
    return 4 * row * _strip_rows(spec, file_format)


def _strips(file: Any, spec: Any, file_format: str, as_floats: bool) -> Iterator[np.ndarray]:
    colors = 3 if spec.nchannels >= 3 else 1
    channels = colors + (
        spec.alpha_channel == colors or (file_format != "openexr" and spec.nchannels > colors)
    )
    kind = "float" if as_floats else "uint8" if spec.format.size() == 1 else "uint16"
    rows, bottom = _strip_rows(spec, file_format), spec.y + spec.height
    for top in range(spec.y, bottom, rows):
        end = min(top + rows, bottom)
        if spec.tile_width:
            strip = file.read_tiles(0, 0, spec.x, spec.x + spec.width, top, end, 0, 1, 0, channels, kind)
        else:
            strip = file.read_scanlines(0, 0, top, end, 0, 0, channels, kind)
        if strip is None:
            raise OSError(_failure(file))
        strip = strip.reshape(end - top, spec.width, channels)
        if as_floats and not np.isfinite(strip).all():  # asking takes a tenth of the time of mending
            np.nan_to_num(strip, copy=False, posinf=1, neginf=0)
        yield strip
