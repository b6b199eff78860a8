"""What makes a real pair poor."""

import numpy as np
from PIL import Image
from scipy import ndimage

from matseek.errors import MatseekError
from matseek.photos.region import Region

_MIN_SIDE = 48
_MAX_CLIPPED = 0.3
# The deviation of lightness among the cells of a grid, as a share of its mean.
_MAX_SHADING, _MAX_CLOSE_UP_SHADING = 0.22, 0.16
# In 8-bit sRGB levels: a cell's hue from the median cell's, and the sphere's colour from the region's.
_MAX_TINT, _MAX_DRIFT = 16, 35


class PoorPair(MatseekError):
    """Why a photo is dropped."""


def sample_square(photo: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The largest square of the photo that lies within the mask, pinholes aside."""
    solid = np.pad(ndimage.binary_closing(mask, iterations=2, border_value=1) | mask, 1)
    reach = ndimage.distance_transform_cdt(solid, "chessboard")[1:-1, 1:-1]
    places = np.argwhere(reach == reach.max())
    (row, column), half = places[len(places) // 2], max(0, reach.max() - 1)
    return photo[row - half : row + half + 1, column - half : column + half + 1]


def flaw(patch: np.ndarray) -> str | None:
    """Why these pixels cannot stand for one material."""
    if min(patch.shape[:2]) < _MIN_SIDE:
        return "The region is too small or too thin."
    if ((patch.min(axis=2) > 240) | (patch.max(axis=2) < 12)).mean() > _MAX_CLIPPED:
        return "The region is burnt out or black."
    if not _is_even(patch, 4, _MAX_SHADING):
        return "The region is uneven: it may hold several materials."
    return None


def is_close_up(photo: np.ndarray) -> bool:
    """Whether one surface fills the photo. The grid is finer, so that a heap of like things does not pass."""
    return not flaw(photo) and _is_even(photo, 8, _MAX_CLOSE_UP_SHADING)


def _is_even(pixels: np.ndarray, grid: int, max_shading: float) -> bool:
    cells = np.asarray(Image.fromarray(pixels).resize((grid, grid), Image.Resampling.BOX), float).reshape(
        -1, 3
    )
    lightness = cells.mean(axis=1, keepdims=True)
    hues = cells - lightness
    tint = np.abs(hues - np.median(hues, axis=0)).max()
    return bool(lightness.std() <= max_shading * lightness.mean() and tint <= _MAX_TINT)


def check_likeness(region: Region, sphere: Region) -> None:
    drift = np.median(region.pixels[region.mask], axis=0) - np.median(sphere.pixels[sphere.mask], axis=0)
    if np.abs(drift).max() > _MAX_DRIFT:
        raise PoorPair("The sphere's colour is not the region's.")
