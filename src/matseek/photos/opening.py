"""Paths, Pillow images and arrays as Pillow images, with every decoder's failure named."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from matseek.errors import MatseekError

ImageSource = str | os.PathLike[str] | Image.Image | np.ndarray

MAX_PIXELS = 160_000_000  # just under the size at which Pillow itself refuses
# A closed list: among Pillow's other formats, EPS would hand the file to Ghostscript.
_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000", "PSD", "TGA")
# By these, the photos in a folder are told from its other files. What is in a file decides how it is read.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".hif", ".avif", ".webp"),
    *(".tif", ".tiff", ".bmp", ".gif", ".ppm", ".jp2", ".psd", ".tga"),
)
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
# A warning is raised where the program that we run in has made warnings errors.
_DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error, Warning)


@contextmanager
def open_image(source: ImageSource, kind: str) -> Iterator[Image.Image]:
    """The image, not yet decoded. A failure to decode it inside the block is a `MatseekError`.

    `kind` is what messages call it, such as "photo".
    """
    label = f"the {kind} {source}" if is_path(source) else f"the {kind}"
    try:
        if isinstance(source, Image.Image):
            yield _within_limits(source)
        elif isinstance(source, np.ndarray):
            yield _within_limits(_from_array(source))
        elif is_path(source):
            with _open_file(Path(os.path.expanduser(source))) as image:  # noqa: PTH111 (cannot raise)
                yield _within_limits(image)
        else:
            raise ValueError(f"give a path, a Pillow image or an array, not a {type(source).__name__} object")
    except UnidentifiedImageError:
        raise MatseekError(
            f"Cannot read {label}: it is damaged or not a JPEG, PNG, HEIC, AVIF, WebP or TIFF picture."
        ) from None
    except Image.DecompressionBombError:
        raise MatseekError(f"Cannot read {label}: the limit is {MAX_PIXELS // 10**6} megapixels.") from None
    except _DECODER_ERRORS as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise MatseekError(f"Cannot read {label}: {cause}.") from error


def is_path(source: ImageSource) -> bool:
    return isinstance(source, str | os.PathLike)


def _open_file(path: Path) -> Image.Image:
    if path.is_dir():
        raise ValueError("it is a folder")
    if path.exists() and not path.is_file():
        raise ValueError("it is not a regular file")
    with path.open("rb") as file:
        start = file.read(32)
    if not start:
        raise ValueError("it is empty")
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise ValueError("it is a web page, not a picture")
    if start[4:8] == b"ftyp" and start[8:12] in _HEIF_BRANDS and b"avif" not in start:
        from pillow_heif import HeifImageFile

        return HeifImageFile(path)
    image = Image.open(path, formats=_PILLOW_FORMATS)
    # Most raw formats are TIFF files, of which Pillow would read the thumbnail.
    if image.format == "TIFF" and image.getexif().get(ExifTags.Base.NewSubfileType) == 1:
        image.close()
        raise ValueError("it looks like a camera's raw file; export it as JPEG or TIFF")
    return image


def _within_limits(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width or not image.height:
        raise ValueError("it has no pixels")
    return image


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise ValueError(f"an array must be H x W, H x W x 3 or H x W x 4, not of shape {array.shape}")
    if not array.size:
        raise ValueError("it has no pixels")
    return Image.fromarray(to_eight_bits(array))


def to_eight_bits(values: np.ndarray) -> np.ndarray:
    """Bytes from booleans, floats in 0..1, 16-bit values, or other integers in 0..255."""
    kind = values.dtype.kind
    if values.dtype == np.uint8:
        return values
    if kind == "b":
        return values.astype(np.uint8) * np.uint8(255)
    if kind == "u" and values.itemsize == 2:
        return (values >> 8).astype(np.uint8)
    if kind not in "fiu":
        raise ValueError(f"an array of {values.dtype} is not a picture")
    # Resampling leaves floats a little outside 0..1; values far outside are on another scale.
    low, high, scale = (-0.25, 1.25, 255) if kind == "f" else (0, 255, 1)
    if not low <= values.min() <= values.max() <= high:
        raise ValueError(
            f"{values.dtype} values must lie in 0..{255 // scale}, not in {values.min():g}..{values.max():g}"
        )
    return np.clip(values.astype(np.float32) * scale + 0.5, 0, 255).astype(np.uint8)
