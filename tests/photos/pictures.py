"""Pictures and colour profiles whose right reading is known."""

import struct
import zlib

import numpy as np
from PIL import Image

# Colorants as published in the Adobe RGB (1998) profile: XYZ under D50 of red, green and blue.
ADOBE_COLORANTS = np.array(
    [(0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457)]
)
# Linear sRGB to linear Adobe RGB, and to linear Display P3.
TO_ADOBE = np.array([(0.71513, 0.28487, 0), (0, 1, 0), (0, 0.04116, 0.95884)])
TO_P3 = np.array([(0.82246, 0.17754, 0), (0.03319, 0.96681, 0), (0.01708, 0.07240, 0.91052)])
ADOBE_GAMMA = 563 / 256

_STORED = {
    1: lambda upright: upright,
    2: np.fliplr,
    3: lambda upright: np.rot90(upright, 2),
    4: np.flipud,
    5: lambda upright: upright.swapaxes(0, 1),
    6: np.rot90,
    7: lambda upright: np.rot90(upright, 2).swapaxes(0, 1),
    8: lambda upright: np.rot90(upright, -1),
}


def picture(width=96, height=64, low=30, high=225):
    """Smooth, colourful and without any symmetry."""
    knots = np.random.default_rng(0).integers(low, high, (4, 5, 3), dtype=np.uint8)
    return np.array(Image.fromarray(knots).resize((width, height), Image.Resampling.BILINEAR))


def error(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def stored(upright, orientation):
    """The pixels that a camera stores under an EXIF orientation."""
    return np.ascontiguousarray(_STORED[orientation](upright))


def exif(orientation):
    data = Image.Exif()
    data[274] = orientation
    return data


def gamma_tag(gamma):
    return b"curv" + struct.pack(">4xIH2x", 1, round(gamma * 256))


def profile(curve, *, grey=False):
    """An ICC profile with this curve tag, and Adobe RGB's primaries unless it is grey."""

    def xyz(values):
        return b"XYZ " + struct.pack(">4x3i", *(round(value * 65536) for value in values))

    white = xyz((0.9642, 1, 0.8249))
    tags = {b"wtpt": white, b"kTRC": curve} if grey else {b"wtpt": white}
    for letter, colorant in () if grey else zip((b"r", b"g", b"b"), ADOBE_COLORANTS, strict=True):
        tags |= {letter + b"XYZ": xyz(colorant), letter + b"TRC": curve}
    table, offset = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, tag in tags.items():
        table += struct.pack(">4sII", name, offset, len(tag))
        offset += len(tag)
    space = b"GRAY" if grey else b"RGB "
    header = struct.pack(">I4xI4s4s4s12x4s28x", offset, 0x02100000, b"mntr", space, b"XYZ ", b"acsp")
    return (header + white[8:]).ljust(128, b"\0") + table + b"".join(tags.values())


def write_png(path, values, chunks=(), size=None):
    """A 16-bit PNG of grey, RGB or RGBA values in 0..1, which Pillow cannot write."""
    samples = np.round(np.atleast_3d(values) * 65535).astype(">u2")
    height, width, channels = samples.shape
    header = struct.pack(">IIBB3x", *(size or (width, height)), 16, {1: 0, 3: 2, 4: 6}[channels])
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples))
    content = b"\x89PNG\r\n\x1a\n"
    for name, data in ((b"IHDR", header), *chunks, (b"IDAT", rows), (b"IEND", b"")):
        content += struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    path.write_bytes(content)
    return path


def profile_chunk(icc):
    return b"iCCP", b"profile\0\0" + zlib.compress(icc)
