"""Colour and contrast, which the trunk was taught to ignore."""

import numpy as np

from matseek.encoder.patches import Patches
from matseek.srgb import LUMINANCE

_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_BANDS = 4
# Keeps the ratios of near-black pixels from being noise.
_BLACK_LEVEL = 8
COLOR_FEATURES = 9 * len(_QUANTILES) + 3 * _BANDS


def color_statistics(patches: Patches) -> np.ndarray:
    """Quantiles of colour and of contrast within patches, and how the hue changes from dark to light."""
    sampled = patches.pixels[:, ::3, ::3].reshape(len(patches.pixels), -1, 3)
    logs = np.log((sampled.astype(np.float32) + _BLACK_LEVEL) / 255)
    opponents = np.stack([logs @ LUMINANCE, logs[..., 0] - logs[..., 1], logs[..., 2] - logs[..., 1]])
    inside = patches.inside[:, ::3, ::3].reshape(len(sampled), -1)
    if np.count_nonzero(inside) < _BANDS:
        inside = np.ones_like(inside)

    colors = opponents[:, inside]
    coverage = inside.mean(axis=1)
    contrast = np.log(opponents[:, coverage >= 0.75 * coverage.max()].std(axis=2) + 0.002)
    bands = np.array_split(colors[:, np.argsort(colors[0])], _BANDS, axis=1)
    quantiles = [_quantiles(rows) for rows in (sampled[inside].T / np.float32(255), colors, contrast)]
    return np.concatenate([*quantiles, *(band.mean(axis=1) for band in bands)], dtype=np.float32)


def _quantiles(rows: np.ndarray) -> np.ndarray:
    return np.sort(rows, axis=1)[:, (_QUANTILES * rows.shape[1]).astype(int)].ravel()
