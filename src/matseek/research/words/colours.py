"""Colour words for a material, which vendors' tags mostly lack."""

import numpy as np
from PIL import Image

COLOURS = (
    *("red", "orange", "yellow", "green", "blue", "purple", "pink"),
    *("brown", "beige", "white", "grey", "black", "dark", "light"),
)


def colour_labels(thumbnail: Image.Image) -> np.ndarray:
    """From 0 to 1 for each of COLOURS, by how much of a material's sphere has it."""
    small = thumbnail.reduce(4)
    opacity = np.asarray(small.getchannel("A"))
    inside = opacity >= 0.75 * opacity.max()  # a net has no opaque pixel at this size
    hue, saturation, value = (np.asarray(small.convert("RGB").convert("HSV"))[inside] / 255).T
    hue = (hue * 360 + 20) % 360 - 20
    lightness = np.asarray(small.convert("L"))[inside] / 255
    tinted, warm = (saturation > 0.16) & (value > 0.16), (hue >= 14) & (hue < 50)
    pixels = [
        (hue < 19) & (saturation > 0.36) & (value > 0.2),
        (hue >= 17) & (hue < 38) & (saturation > 0.55) & (value > 0.6),
        (hue >= 38) & (hue < 66) & (saturation > 0.45) & (value > 0.55),
        (hue >= 60) & (hue < 170) & tinted,
        (hue >= 170) & (hue < 255) & tinted,
        (hue >= 255) & (hue < 320) & tinted,
        ((hue >= 310) | (hue < 14)) & tinted & (saturation < 0.5) & (value > 0.6),
        warm & (saturation > 0.27) & (value > 0.16) & (value < 0.6),
        warm & (saturation > 0.13) & (saturation < 0.42) & (value >= 0.58),
        (saturation < 0.11) & (value > 0.72),
        (saturation < 0.13) & (value > 0.3) & (value <= 0.72),
        (saturation < 0.3) & (value < 0.27),
        lightness < 0.3,
        lightness > 0.64,
    ]
    return np.clip((np.mean(pixels, axis=1) - 0.15) / 0.45, 0, 1)
