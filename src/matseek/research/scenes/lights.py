"""Random lights made from HDR panoramas, or from nothing."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from matseek.rendering.light import COLUMNS, ROWS, Light, panorama_directions, prefilter
from matseek.research.scenes.noise import log_uniform, smooth_noise
from matseek.research.scenes.panorama import read_panorama
from matseek.srgb import LUMINANCE

_FLOOR_SHARE = 0.7


def random_light(random: np.random.Generator, panoramas: Sequence[Path]) -> Light:
    """A panorama, mostly white-balanced and exposed as a camera would, and often over a coloured floor."""
    radiance = read_panorama(panoramas[int(random.integers(len(panoramas)))]) if panoramas else _sky(random)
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


def _sky(random: np.random.Generator) -> np.ndarray:
    """Uneven, tinted surroundings with a few lamps or windows above the horizon."""
    directions = panorama_directions()
    shades = 0.7 * smooth_noise(random, (ROWS, COLUMNS), 10) + random.uniform(0, 1.2) * directions[..., 2]
    radiance = np.exp(shades[..., None] + random.normal(0, 0.1, 3))
    for _ in range(random.integers(1, 5)):
        centre = directions[random.integers(ROWS // 2), random.integers(COLUMNS)]
        radius, warmth = log_uniform(random, 0.06, 0.5), random.normal(0.1, 0.15)
        strength = log_uniform(random, 0.3, 5) / radius**2
        radiance[directions @ centre > np.cos(radius)] += strength * np.exp([warmth, 0, -warmth])
    return radiance
