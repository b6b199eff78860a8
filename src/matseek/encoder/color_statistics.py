"""Colour and contrast, which the trunk was taught to ignore."""

import numpy as np

from matseek.encoder.patches import Patches
from matseek.srgb import LUMINANCE

_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_BANDS = 4
# Keeps the ratios of near-black pixels from being noise.
_BLACK_LEVEL = 8
COLOR_FEATURES = 9 * len(_QUANTILES) + 3 * _BANDS
# The places of the median lightness, redness and blueness.
MEDIAN_COLOR = [row * len(_QUANTILES) + len(_QUANTILES) // 2 for row in (3, 4, 5)]


def color_statistics(patches: Patches) -> np.ndarray:
    """Quantiles of colour and of contrast within patches, and how the hue changes from dark to light."""
    # Channels come first, so that every sort and sum runs along memory.
    sampled = np.moveaxis(patches.pixels[:, ::3, ::3], 3, 0).reshape(3, len(patches.pixels), -1)
    sampled = sampled.astype(np.float32, order="C")
    red, green, blue = logs = np.log((sampled + _BLACK_LEVEL) / 255)
    opponents = np.stack([np.einsum("c,cps->ps", LUMINANCE, logs), red - green, blue - green])
    inside = patches.inside[:, ::3, ::3].reshape(len(patches.pixels), -1)
    if np.count_nonzero(inside) < _BANDS:
        inside = np.ones_like(inside)

    stored, colors = (each.reshape(3, -1).compress(inside.ravel(), axis=1) for each in (sampled, opponents))
    coverage = inside.mean(axis=1)
    contrast = np.log(opponents.std(axis=2)[:, coverage >= 0.75 * coverage.max()] + 0.002)
    bands = np.array_split(colors.take(np.argsort(colors[0]), axis=1), _BANDS, axis=1)
    quantiles = [_quantiles(stored) / 255, _quantiles(colors), _quantiles(contrast)]
    return np.concatenate([*quantiles, *(band.mean(axis=1) for band in bands)], dtype=np.float32)


def _quantiles(rows: np.ndarray) -> np.ndarray:
    return np.sort(rows, axis=1)[:, (_QUANTILES * rows.shape[1]).astype(int)].ravel()
