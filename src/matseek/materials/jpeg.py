"""JPEG through Pillow, which can decode it at a half, a quarter or an eighth of its size."""

import io
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import JpegImagePlugin

from matseek.materials.shrinking import STRIP_PIXELS, block_side
from matseek.materials.stored_image import StoredImage, check_size
from matseek.photos.orientation import read_orientation

SIGNATURE = b"\xff\xd8\xff"
_END_MARKER = b"\xff\xd9"
_TAIL_BYTES = 1 << 14
_MOST_STRAY_ZEROS = 1024  # at the end of whatever a camera has appended to a whole picture
_FRAME_MARKERS = frozenset({*range(0xC0, 0xD0), 0xDE}) - {0xC4, 0xC8, 0xCC}
_BARE_MARKERS = frozenset({0x00, 0x01, 0xFF, *range(0xD0, 0xDA)})  # padding, and those with no content
_SCAN_MARKER = 0xDA


@contextmanager
def open_jpeg(path: Path, max_side: int) -> Iterator[StoredImage]:
    with closing(_read_header(path)) as image:  # which also frees its pixels
        width, height = size = image.size
        check_size(width, height)
        _check_ending(path)
        reduction = min(8, block_side(size, max_side), block_side((min(size), 1), 8))
        drafted = image.draft(None, (width // reduction, height // reduction))
        memory = 4 * image.width * image.height
        if image.info.get("progressive"):  # libjpeg keeps every coefficient, in 16 bits
            samples = [across * down for _, across, down, _ in image.layer]
            memory += 2 * width * height * sum(samples) // max(1, *samples)
        cmyk = image.mode == "CMYK"
        yield StoredImage(
            size,
            lambda: _strips(image),
            memory,
            reduction=round(width / drafted[1][2]) if drafted else 1,
            profile=None if cmyk else image.info.get("icc_profile"),
            orientation=read_orientation(image),
            common_format=None if cmyk else "jpg",
        )


def _read_header(path: Path) -> JpegImagePlugin.JpegImageFile:
    try:
        return _JpegOfAnySize(path)
    except SyntaxError as error:
        raise OSError("its JPEG header is damaged") from error


class _JpegOfAnySize(JpegImagePlugin.JpegImageFile):
    """Pillow refuses 16K as it reads a header, by a limit that all threads share. Ours is checked next.

    OpenImageIO is no way round: it pads a file that is cut short, and does not say whether one is
    progressive, which decides its memory.
    """

    def _open(self) -> None:
        file = self.fp
        assert file
        header, size = _header_without_size(file)
        self.fp = io.BytesIO(header)
        try:
            super()._open()
        finally:
            self.fp = file
        self._size = size
        self.tile = [tile._replace(extents=tile.extents and (0, 0, *size)) for tile in self.tile]


def _header_without_size(file: IO[bytes]) -> tuple[bytearray, tuple[int, int]]:
    """The segments up to the first scan, which now tell of one pixel, and the size that they told of."""
    header, size, previous = bytearray(SIGNATURE[:2]), (0, 0), 0
    while byte := file.read(1):
        if previous == 0xFF and byte[0] not in _BARE_MARKERS:
            length = file.read(2)
            content = bytearray(file.read(max(0, int.from_bytes(length) - 2)))
            if byte[0] in _FRAME_MARKERS:
                size = struct.unpack_from(">HH", content, 1)[::-1]
                struct.pack_into(">HH", content, 1, 1, 1)
            header += b"\xff" + byte + length + content
            if byte[0] == _SCAN_MARKER:
                break
        previous = byte[0]
    return header, size


def _check_ending(path: Path) -> None:
    """A broken download may keep its full length, in zeros that would decode without complaint."""
    size = path.stat().st_size
    with path.open("rb") as file:
        for end in range(size, 0, -_TAIL_BYTES):
            start = file.seek(max(0, end - _TAIL_BYTES))
            if data := file.read(end - start).rstrip(b"\0"):
                file.seek(start + len(data) - len(_END_MARKER))
                if file.read(len(_END_MARKER)) != _END_MARKER and size - file.tell() > _MOST_STRAY_ZEROS:
                    raise OSError("it is cut short, and ends in zeros")
                return


def _strips(image: JpegImagePlugin.JpegImageFile) -> Iterator[np.ndarray]:
    convert = None
    if image.mode == "CMYK":
        from matseek.photos.colour import srgb_converter

        convert = srgb_converter(image)
    rows = max(1, STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        yield np.atleast_3d(np.asarray(convert(strip) if convert else strip))
