"""What the decoders have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from matseek.materials import limits


@dataclass(frozen=True)
class StoredImage:
    """An open file whose pixels are still to be decoded."""

    size: tuple[int, int]
    strips: Callable[[], Iterator[np.ndarray]]  # rows x width x (grey or RGB, then any alpha, straight)
    memory: int  # bytes that the decoder holds, apart from one strip
    reduction: int = 1  # the decoder has made the strips this many times smaller
    linear: bool = False  # by the format's habit or the file's word
    profile: bytes | None = None  # ICC
    orientation: int = 1  # as in EXIF
    bits: int = 8  # 8 or 16 for integers; 32 for any floats
    common_format: str | None = None  # "jpg" or "png", if the file is one that every program reads


def check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_PIXELS or max(width, height) > limits.MAX_SIDE:
        raise OSError(
            f"at {width} x {height} pixels it is over the limit of {limits.MAX_PIXELS:,} pixels "
            f"(16K x 16K) or {limits.MAX_SIDE:,} a side"
        )
