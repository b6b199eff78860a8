"""Decode one map's file to a small array of floats, in bounded memory."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.errors import MatseekError
from matseek.materials import jpeg, limits, memory
from matseek.materials.archives import open_member
from matseek.materials.file_names import as_text
from matseek.materials.files import suffix_of
from matseek.materials.shrinking import STRIP_PIXELS, block_side, shrink, shrunk_size
from matseek.materials.stored_image import StoredImage
from matseek.materials.texture_set import MapSource
from matseek.photos.orientation import turn_upright, upright_size

_OTHER_SIGNATURES = (b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"v/1\x01", b"RIFF", b"BM")
_HEAD_BYTES = 1 << 16
_SMALLEST_FILE = 30
_WORKING_BYTES = 48  # for each pixel of a strip: four floats, and two working copies
_LEAST_WEIGHT = 1 / 1024  # of a transparent pixel, whose colour then counts only where nothing shows
_ENCODED = srgb.from_linear(np.arange(65536) / 65535)


@dataclass(frozen=True)
class Decoded:
    values: np.ndarray  # H x W x 1 or 3
    alpha: np.ndarray | None
    size: tuple[int, int]  # in the file
    profile: bytes | None
    bits: int  # in the file: 8, 16, or 32 for floats
    literal: bool  # the file holds these values as they are: as integers, upright and with no curve to add
    common_format: str | None


def decode(
    root: Path, source: MapSource, max_side: int, *, light: bool = False, cutout: bool = False
) -> Decoded:
    """`light` is for colours: linear files are given sRGB's curve, so that all formats are averaged alike.

    With `cutout` as well, what lies under transparent pixels does not bleed into the rest.
    """
    # The reservation is entered last but left last, once the decoder has let go of its memory.
    with ExitStack() as reservation, _opened(root, source, max_side, light) as image:
        size = (image.size[0] / image.reduction, image.size[1] / image.reduction)
        linear = light and _is_linear(image, source)
        strip_bytes = _WORKING_BYTES * min(STRIP_PIXELS, round(size[0] * size[1]))
        reservation.enter_context(memory.reserve(image.memory + strip_bytes))
        strips = (_prepare(strip, linear, cutout) if light else strip for strip in image.strips())
        block = block_side(image.size, max_side) // image.reduction
        pixels = shrink(strips, size, block, shrunk_size(image.size, max_side))
    if image.orientation != 1:
        planes = (Image.fromarray(np.ascontiguousarray(plane)) for plane in np.moveaxis(pixels, 2, 0))
        pixels = np.stack([np.asarray(turn_upright(plane, image.orientation)) for plane in planes], 2)
    values, alpha = (pixels[..., :-1], pixels[..., -1]) if _has_alpha(pixels) else (pixels, None)
    if cutout and alpha is not None:
        values = values / alpha[..., None]
        alpha = np.where(alpha < 2 * _LEAST_WEIGHT, np.float32(0), alpha)
    return Decoded(
        values,
        alpha,
        upright_size(image.size, image.orientation),
        None if linear else image.profile,
        image.bits,
        literal=image.bits < 32 and image.orientation == 1 and not linear,
        common_format=image.common_format,
    )


def stored_pixels(root: Path, source: MapSource) -> np.ndarray:
    """Every pixel of a file, unchanged: H x W x (grey or RGB, then any alpha)."""
    with _opened(root, source, limits.MAX_SIDE, light=False) as image:
        return np.concatenate(list(image.strips()))


def stored_size(root: Path, source: MapSource) -> tuple[int, int]:
    with _opened(root, source, limits.MAX_SIDE, light=False) as image:
        return image.size


def stored_bytes(root: Path, source: MapSource) -> bytes:
    with _explaining(root, source), _local_file(root, source) as path:
        return path.read_bytes()


@contextmanager
def _opened(root: Path, source: MapSource, max_side: int, light: bool) -> Iterator[StoredImage]:
    with _explaining(root, source), _local_file(root, source) as path, _open(path, max_side, light) as image:
        yield image


@contextmanager
def _explaining(root: Path, source: MapSource) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, MemoryError) as error:
        reason = (
            "out of memory" if isinstance(error, MemoryError) else getattr(error, "strerror", None) or error
        )
        raise MatseekError(f"Cannot read {as_text(str(source.location(root)))}: {reason}.") from error


def _is_linear(image: StoredImage, source: MapSource) -> bool:
    return source.color_space != "srgb" if source.color_space else image.linear and not image.profile


def _has_alpha(pixels: np.ndarray) -> bool:
    return pixels.shape[2] in (2, 4)


def _prepare(strip: np.ndarray, linear: bool, cutout: bool) -> np.ndarray:
    """A strip of colours, which are always integers, as they are to be averaged."""
    full = np.iinfo(strip.dtype).max
    weigh = cutout and _has_alpha(strip) and strip[..., -1].min() < full
    if not (linear or weigh):
        return strip
    scale = np.float32(1 / full)
    prepared = _ENCODED[:: 65535 // full].take(strip) if linear else strip * scale
    if _has_alpha(strip):
        prepared[..., -1] = np.maximum(strip[..., -1] * scale, _LEAST_WEIGHT if weigh else 0)
    if weigh:
        prepared[..., :-1] *= prepared[..., -1:]
    return prepared


@contextmanager
def _local_file(root: Path, source: MapSource) -> Iterator[Path]:
    """OpenImageIO reads neither from an archive nor by a path that is not UTF-8: those get a copy."""
    path = root / source.path
    if not source.member and not any("\ud800" <= character <= "\udfff" for character in str(path)):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="matseek-") as folder:
        copy = Path(folder, f"map.{suffix_of(source.member or source.path)}")
        with ExitStack() as stack:
            stream = stack.enter_context(
                open_member(path, source.member) if source.member else path.open("rb")
            )
            shutil.copyfileobj(stream, stack.enter_context(copy.open("wb")))
        yield copy


def _open(path: Path, max_side: int, light: bool) -> AbstractContextManager[StoredImage]:
    """By content, since downloads often have the wrong suffix. TGA has no signature."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(jpeg.SIGNATURE):
        return jpeg.open_jpeg(path, max_side)
    if head.startswith(b"version https://git-lfs"):
        raise OSError("it is a Git LFS pointer, not the image; run `git lfs pull`")
    if len(head) < _SMALLEST_FILE:
        raise OSError("it is cut short" if head else "it is empty")
    if not head.startswith(_OTHER_SIGNATURES) and suffix_of(path.name) != "tga":
        raise OSError("it is not a JPEG, PNG, WebP, TIFF, TGA, BMP or EXR image")
    from matseek.materials.other_formats import open_other  # a run over JPEG files need not load it

    return open_other(path, head, keep_floats=not light)
