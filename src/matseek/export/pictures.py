"""Integer pixels to image files."""

import io
import tempfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from matseek.errors import MatseekError


class Picture(NamedTuple):
    suffix: str  # "jpg" or "png"
    data: bytes


def quantised(values: np.ndarray, bits: int) -> np.ndarray:
    """Floats in 0..1 as 8-bit integers, or 16-bit ones if `bits` is more."""
    kind = np.uint8 if bits == 8 else np.uint16
    scaled = values.clip(0, 1) * np.float32(np.iinfo(kind).max)
    return np.rint(scaled, out=scaled).astype(kind)


def at_depth(pixels: np.ndarray, bits: int) -> np.ndarray:
    if pixels.itemsize * 8 == bits:
        return pixels
    return pixels * np.uint16(257) if bits == 16 else ((pixels + np.uint32(128)) // 257).astype(np.uint8)


def encode_png(pixels: np.ndarray) -> Picture:
    """H x W x C pixels at their own depth, with straight alpha and no word on their colour space."""
    if pixels.dtype == np.uint16 and pixels.shape[2] > 1:
        return Picture("png", _deep_png(pixels))
    encoded = io.BytesIO()
    # Surfaces rarely repeat a run of pixels: looking for none halves the time, and the file is no larger.
    Image.fromarray(pixels if pixels.shape[2] > 1 else pixels[..., 0]).save(
        encoded, "PNG", compress_type=zlib.Z_RLE
    )
    return Picture("png", encoded.getvalue())


def _deep_png(pixels: np.ndarray) -> bytes:
    """Pillow writes 16 bits only in grey."""
    import OpenImageIO

    height, width, channels = pixels.shape
    spec = OpenImageIO.ImageSpec(width, height, channels, "uint16")
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("compression", "rle")
    with tempfile.TemporaryDirectory(prefix="matseek-") as folder:
        path = Path(folder, "map.png")
        file: Any = OpenImageIO.ImageOutput.create("png")
        if not (file.open(str(path), spec) and file.write_image(pixels) and file.close()):
            raise MatseekError(f"Cannot write the temporary file {path}: {file.geterror()}")
        return path.read_bytes()
