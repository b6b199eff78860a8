"""A made-up photo to click on."""

import numpy as np

from matseek.training.noise import smooth_noise


def patchwork(random: np.random.Generator) -> np.ndarray:
    """Four grainy surfaces, 1000 x 750."""
    surfaces = np.argmax([smooth_noise(random, (750, 1000), 4) for _ in range(4)], axis=0)
    grain = 12 * smooth_noise(random, surfaces.shape, 300)[..., None]
    return (random.integers(50, 200, (4, 3))[surfaces] + grain).clip(0, 255).astype(np.uint8)
