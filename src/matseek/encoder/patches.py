"""Cut a region into the patches that the trunk reads."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from matseek.photos.region import Region

PATCH_SIDE = 14
PATCH_BUDGET = 256
# Three times the usual 16, so that a square region's patches fall exactly on cells of this grid.
POSITION_GRID = 48
_MIN_COVERAGE = 0.2
# A thin or scattered mask fills little of its bounds, so its grid may be finer at no extra cost.
_SPARSE_FILL = 0.35
_MAX_REFINEMENT = 16


@dataclass(frozen=True, eq=False)
class Patches:
    """The patches of a region that show its surface. The background costs no time."""

    pixels: np.ndarray  # N x 14 x 14 x 3, 8-bit sRGB
    inside: np.ndarray  # N x 14 x 14, bool
    positions: np.ndarray  # N cells of the position grid

    @property
    def weights(self) -> np.ndarray:
        """Each patch's share in an average over the surface; edge patches count for little."""
        coverage = self.inside.mean(axis=(1, 2), dtype=np.float32) ** 2
        return coverage / coverage.sum()


def cut_patches(region: Region) -> Patches:
    """Resample a region to at most `PATCH_BUDGET` patches, with its mean colour for a background."""
    rows, columns = _grid(region.mask)
    size = (columns * PATCH_SIDE, rows * PATCH_SIDE)
    image = Image.fromarray(region.pixels)
    if region.mask.all():
        pixels = np.asarray(image.resize(size, Image.Resampling.BICUBIC))
        inside = np.ones(pixels.shape[:2], bool)
    else:
        pixels, inside = _resample_surface(image, region.mask, size)

    pixels, inside = _tiles(pixels, rows, columns), _tiles(inside, rows, columns)
    coverage = inside.mean(axis=(1, 2))
    fullest = np.argsort(-coverage, kind="stable")[:PATCH_BUDGET]
    kept = np.sort(fullest[coverage[fullest] >= _MIN_COVERAGE * coverage.max()])
    return Patches(pixels[kept], inside[kept], grid_positions(rows, columns)[kept])


def grid_positions(rows: int, columns: int) -> np.ndarray:
    """Each patch's cell of the position grid, row by row."""
    return (_cells(rows)[:, None] * POSITION_GRID + _cells(columns)).ravel()


def _grid(mask: np.ndarray) -> tuple[int, int]:
    height, width = mask.shape
    fill = np.count_nonzero(mask) / mask.size
    # Refining pays only while the photo has the pixels for it.
    refinement = min(_SPARSE_FILL / fill, mask.size / (PATCH_BUDGET * PATCH_SIDE**2), _MAX_REFINEMENT)
    cells = PATCH_BUDGET * max(1.0, refinement)
    short = max(1, round(math.sqrt(cells * min(height, width) / max(height, width))))
    long = int(cells // short)
    return (short, long) if height < width else (long, short)


def _resample_surface(
    image: Image.Image, mask: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Paints over the image's background."""
    surface = Image.fromarray(mask)
    counts = np.reshape(image.histogram(surface), (3, 256))
    mean = tuple(round(float(channel @ np.arange(256) / channel.sum())) for channel in counts)
    # Filling comes first, or resampling would blend the background into the surface.
    image.paste(mean, mask=Image.fromarray(~mask))
    coverage = np.asarray(surface.convert("F").resize(size, Image.Resampling.BOX))
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC)), coverage >= coverage.max() / 2


def _tiles(array: np.ndarray, rows: int, columns: int) -> np.ndarray:
    channels = array.shape[2:]
    tiled = array.reshape(rows, PATCH_SIDE, columns, PATCH_SIDE, *channels).swapaxes(1, 2)
    return tiled.reshape(rows * columns, PATCH_SIDE, PATCH_SIDE, *channels)


def _cells(count: int) -> np.ndarray:
    return ((np.arange(count) + 0.5) * POSITION_GRID / count).astype(np.int64)
