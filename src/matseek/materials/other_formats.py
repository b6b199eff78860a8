"""PNG, TIFF, EXR, TGA, WebP and BMP through OpenImageIO, which keeps 16 bits and reads in strips."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO

from matseek.materials.shrinking import STRIP_PIXELS
from matseek.materials.stored_image import StoredImage, check_size

_EXR_CHUNK_ROWS = 256  # DWAB's; a multiple of every other compression's
_PNG_INTERLACE_BYTE = 28


@contextmanager
def open_other(path: Path, head: bytes) -> Iterator[StoredImage]:
    settings = OpenImageIO.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)  # alpha is often data, and must not scale the rest
    file = OpenImageIO.ImageInput.open(str(path), settings)
    if file is None:
        raise OSError(_failure(OpenImageIO))
    try:
        spec, file_format = file.spec(), file.format_name()
        check_size(spec.width, spec.height)
        is_float = spec.format.basetype in (OpenImageIO.HALF, OpenImageIO.FLOAT, OpenImageIO.DOUBLE)
        says_linear = file_format == "png" and spec.get_string_attribute("oiio:ColorSpace").startswith("lin")
        profile = spec.getattribute("ICCProfile")
        yield StoredImage(
            (spec.width, spec.height),
            lambda: _strips(file, spec, file_format, is_float),
            _memory(spec, file_format, head),
            linear=is_float or says_linear,
            profile=None if profile is None or is_float else bytes(profile),
            orientation=spec.get_int_attribute("Orientation", 1),
        )
    finally:
        file.close()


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
        return spec.width * spec.height * 4
    if file_format in ("targa", "bmp") or (file_format == "png" and head[_PNG_INTERLACE_BYTE]):
        return row * spec.height
    return 4 * row * _strip_rows(spec, file_format)


def _strips(file: Any, spec: Any, file_format: str, is_float: bool) -> Iterator[np.ndarray]:
    colors = 3 if spec.nchannels >= 3 else 1
    channels = colors + (
        spec.alpha_channel == colors or (file_format != "openexr" and spec.nchannels > colors)
    )
    kind = "float" if is_float else "uint8" if spec.format.size() == 1 else "uint16"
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
        yield np.nan_to_num(strip, copy=False, posinf=1, neginf=0) if is_float else strip
