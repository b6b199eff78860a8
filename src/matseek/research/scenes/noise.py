"""Smooth random fields, for shadows, stains, folds and masks."""

import numpy as np
from PIL import Image


def smooth_noise(random: np.random.Generator, shape: tuple[int, ...], cells: int) -> np.ndarray:
    """An H x W field of about unit deviation with `cells` bumps across."""
    coarse = Image.fromarray(random.standard_normal((cells, cells), np.float32))
    return np.asarray(coarse.resize((shape[1], shape[0]), Image.Resampling.BICUBIC))


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))
