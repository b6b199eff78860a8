"""Random lights made from HDR panoramas."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from matseek.rendering.light import COLUMNS, ROWS, Light, panorama_directions, prefilter
from matseek.rendering.panorama import read_panorama
from matseek.research.training.noise import log_uniform
from matseek.srgb import LUMINANCE

_FLOOR_SHARE = 0.7


def random_light(random: np.random.Generator, panoramas: Sequence[Path]) -> Light:
    """A panorama, mostly white-balanced and exposed as a camera would, and often over a coloured floor."""
    radiance = read_panorama(panoramas[int(random.integers(len(panoramas)))])
    up = panorama_directions()[..., 2]
    solid_angle = np.sqrt(1 - up**2)

    def average(weights: np.ndarray) -> np.ndarray:
        return np.average(radiance.reshape(-1, 3), axis=0, weights=(weights * solid_angle).ravel()) + 1e-9

    cast = average(1 + up)
    radiance = radiance / cast ** random.uniform(0.6, 1)
    if random.random() < _FLOOR_SHARE:
        warmth = random.normal(0.2, 0.25)
        floor = log_uniform(random, 0.06, 0.5) * np.exp([warmth, random.normal(0, 0.08), -1.3 * warmth])
        horizon = ROWS // 2 + random.integers(1, 8)
        radiance[horizon:] = np.tile(floor * average(np.maximum(up, 0)), (COLUMNS, 1))
    return prefilter(radiance / (average(1 + up) @ LUMINANCE))
