"""What a camera and its software do to light."""

import io

import numpy as np
from PIL import Image, ImageFilter

from matseek import srgb
from matseek.research.scenes.noise import log_uniform, smooth_noise

_MID_GREY = 0.18


def develop(random: np.random.Generator, radiance: np.ndarray, mask: np.ndarray, *, film: bool) -> np.ndarray:
    """8-bit pixels with random shadows, exposure, white balance, blur, noise and JPEG quality.

    `film` compresses highlights and dulls colours, as filmic and AgX view transforms do.
    """
    gain = 2 ** random.normal(0, 0.4)
    if random.random() < 0.2:
        metered = radiance[mask][::7].mean() + 1e-4
        gain *= (_MID_GREY / metered) ** random.uniform(0.2, 0.7)
    warmth, tint = random.normal(0, [0.05, 0.015])
    light = radiance * (gain * np.exp([warmth, tint, -warmth])).astype(np.float32)
    if random.random() < 0.3:
        shadow = np.tanh(
            smooth_noise(random, mask.shape, int(random.integers(2, 6))) * log_uniform(random, 0.5, 8)
        )
        light *= np.exp(shadow * random.uniform(0.1, 0.5))[..., None]

    if film:
        crosstalk = random.uniform(0, 0.2)
        mixing = ((1 - crosstalk) * np.eye(3) + crosstalk / 3).astype(np.float32)
        response = (np.maximum(light @ mixing, 1e-6) / _MID_GREY) ** random.uniform(0.7, 1.05)
        shown = response / (1 + response)
    else:
        shown = srgb.from_linear(light) ** log_uniform(random, 0.9, 1.15)
    if random.random() < 0.25:
        shown += random.standard_normal((*mask.shape, 1), np.float32) * random.uniform(0.002, 0.012)

    image = Image.fromarray(np.clip(shown * 255 + 0.5, 0, 255).astype(np.uint8))
    if random.random() < 0.6:
        image = image.filter(ImageFilter.GaussianBlur(random.uniform(0.2, 0.8)))
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=int(random.integers(65, 98)))
    return np.asarray(Image.open(saved))
