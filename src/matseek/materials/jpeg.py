"""JPEG through Pillow, which can decode it at a half, a quarter or an eighth of its size."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, JpegImagePlugin

from matseek.materials.shrinking import STRIP_PIXELS, block_side
from matseek.materials.stored_image import StoredImage, check_size
from matseek.photos.orientation import read_orientation

SIGNATURE = b"\xff\xd8\xff"
_END_MARKER = b"\xff\xd9"
_TAIL_BYTES = 1 << 14
_MOST_STRAY_ZEROS = 1024  # at the end of whatever a camera has appended to a whole picture
_lifting_limit = threading.Lock()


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
    """Pillow refuses 16K, by a limit that can only be lifted for the whole process. Ours is checked next."""
    with _lifting_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return JpegImagePlugin.JpegImageFile(path)
        except SyntaxError as error:
            raise OSError("its JPEG header is damaged") from error
        finally:
            Image.MAX_IMAGE_PIXELS = limit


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
