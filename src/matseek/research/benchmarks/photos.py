"""Made-up photos, new at every call."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.research.scenes.noise import smooth_noise

QUERY, SMALL, LARGE = (288, 288), (640, 480), (4000, 3000)
_GRAIN_ROWS = 250


def surface(size: tuple[int, int]) -> np.ndarray:
    """One blotchy, grainy colour."""
    random, shape = np.random.default_rng(), size[::-1]
    shades = 20 * smooth_noise(random, shape, 12) + 10 * smooth_noise(random, shape, max(shape) // 3)
    return np.clip(shades[..., None] + random.integers(70, 170, 3), 0, 255).astype(np.uint8)


def write_photo(path: Path, size: tuple[int, int]) -> Path:
    """A JPEG of four surfaces to click on, with grain that makes it as large as a camera's."""
    random, shape = np.random.default_rng(), SMALL[::-1]
    surfaces = np.argmax([smooth_noise(random, shape, 4) for _ in range(4)], axis=0)
    colors = random.integers(40, 150, (4, 3))[surfaces] + 8 * smooth_noise(random, shape, 200)[..., None]
    pixels = np.array(
        Image.fromarray(colors.clip(0, 200).astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    )
    grain = random.integers(0, 14, (_GRAIN_ROWS, size[0], 1), np.uint8).repeat(3, axis=2)
    pixels += np.tile(grain, (math.ceil(size[1] / _GRAIN_ROWS), 1, 1))[: size[1]]
    Image.fromarray(pixels).save(path, quality=90)
    return path
