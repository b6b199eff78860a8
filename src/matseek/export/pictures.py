"""Integer pixels to image files."""

import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # PNG's, by the number of channels
_UP_FILTER = 2
_BAND_BYTES = 1 << 20
_ZLIB_START, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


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
    """H x W x C pixels at their own depth, with straight alpha and no word on their colour space.

    Written here because compression is most of an export's time, and the libraries do it on one core.
    At their quickest, Pillow takes 1.8 times the processor time, and has 16 bits only in grey; OpenImageIO
    takes the same, but must be loaded first and writes only to disk.
    """
    height, width, channels = pixels.shape
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(height, -1).view(np.uint8)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _UP_FILTER, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    with ThreadPoolExecutor() as threads:
        bands = threads.map(_deflate, np.array_split(filtered.ravel(), 1 + filtered.size // _BAND_BYTES))
        stream = [_ZLIB_START, *bands, _LAST_BLOCK + zlib.adler32(filtered.data).to_bytes(4)]
    header = struct.pack(">IIBBxxx", width, height, 8 * pixels.itemsize, _COLOR_TYPES[channels])
    chunks = [_chunk(b"IHDR", header), *(_chunk(b"IDAT", part) for part in stream), _chunk(b"IEND", b"")]
    return Picture("png", b"".join([b"\x89PNG\r\n\x1a\n", *chunks]))


def _deflate(band: np.ndarray) -> bytes:
    """Blocks that end on a whole byte, so that the next band's can follow."""
    # Surfaces rarely repeat a pattern of pixels: looking for none halves the time.
    compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS, strategy=zlib.Z_RLE)
    return compressor.compress(band.data) + compressor.flush(zlib.Z_SYNC_FLUSH)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([len(data).to_bytes(4), kind, data, zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)])
