"""Models of the MaRI paper's kind: one whole network for photos, and another for material spheres."""

import hashlib
import math
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.encoder.trunk_spec import PIXEL_MEAN
from matseek.errors import MatseekError
from matseek.photos.region import Region

_BACKGROUND = tuple(round(float(value)) for value in PIXEL_MEAN)


def square_picture(region: Region, side: int) -> np.ndarray:
    """The region on the colour that normalisation turns to zero, in a square of the area of its bounds."""
    image = Image.fromarray(region.pixels)
    image = Image.composite(image, Image.new("RGB", image.size, _BACKGROUND), Image.fromarray(region.mask))
    scale = side / math.sqrt(region.mask.size)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    left, top = (_offset(region.mask.sum(axis=axis), size[axis], side) for axis in (0, 1))
    square = Image.new("RGB", (side, side), _BACKGROUND)
    square.paste(image.resize(size, Image.Resampling.BICUBIC), (left, top))
    return np.asarray(square)


def _offset(counts: np.ndarray, length: int, side: int) -> int:
    """A short side is centred. A long one is cut around its median pixel, so the surface stays in view."""
    if length <= side:
        return (side - length) // 2
    median = (np.searchsorted(counts.cumsum(), counts.sum() / 2) + 0.5) * length / len(counts)
    return int(np.clip(round(side / 2 - median), side - length, 0))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Tower:
    """`files` has each file's digest. The graph comes first; a very large one has its weights in a second."""

    def __init__(self, files: dict[Path, str], threads: int | None) -> None:
        from matseek.encoder.runtime import open_session

        for path, digest in files.items():
            if not path.is_file() or file_digest(path) != digest:
                raise MatseekError(f"{path} is missing or damaged, or belongs to another model.")
        self._session = open_session(next(iter(files)), threads)
        self._side = self._session.get_inputs()[0].shape[1]

    def __call__(self, region: Region) -> np.ndarray:
        return self._session.run(None, {"pictures": square_picture(region, self._side)[None]})[0][0]
