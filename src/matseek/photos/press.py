"""CMYK without a profile, shown as a coated offset press prints it."""

import numpy as np
from PIL import Image

# A Neugebauer model: sRGB is multilinear in the four inks' coverage, after a dot gain per ink and channel.
# The numbers are a least-squares fit to colours converted through U.S. Web Coated (SWOP) v2.
_OVERPRINTS = np.reshape(
    [
        [(255, 255, 255), (40, 35, 41), (254, 235, 39), (40, 36, -16)],
        [(226, 37, 138), (41, -12, 12), (227, 51, 40), (42, -16, -30)],
        [(-97, 168, 230), (-48, 31, 41), (-17, 163, 80), (-42, 29, -2)],
        [(51, 54, 141), (-8, -36, 21), (51, 56, 58), (-16, -14, -22)],
    ],
    (2, 2, 2, 2, 3),  # cyan, magenta, yellow, black, then the channel
).astype(np.float32)
_DOT_GAIN = np.array(
    [(-0.3, 0.35, 0.36), (0.52, -0.1, 0.12), (0.86, 0.08, -0.08), (-0.09, -0.16, -0.18)], np.float32
)
_STRIP_PIXELS = 1 << 17


def is_press_separation(image: Image.Image) -> bool:
    """Whether the inks were meant for a press, and are not just RGB inverted.

    A program without colour management leaves out the black, or else one of the other three inks,
    in every pixel. A separation for a press prints all four in the shadows.
    """
    inks = np.asarray(image.resize((128, 128), Image.Resampling.NEAREST))
    return bool((inks.min(axis=2) > 16).mean() > 0.01)


def printed(image: Image.Image) -> Image.Image:
    inks = np.asarray(image).reshape(-1, 4)
    result = np.empty((len(inks), 3), np.uint8)
    for start in range(0, len(inks), _STRIP_PIXELS):
        coverage = inks[start : start + _STRIP_PIXELS].T[:, None] / np.float32(255)
        coverage = coverage + _DOT_GAIN[..., None] * coverage * (1 - coverage)
        colour = _OVERPRINTS[..., None]
        for ink in coverage:
            colour = colour[0] + ink * (colour[1] - colour[0])
        result[start : start + _STRIP_PIXELS] = np.clip(colour.T + 0.5, 0, 255)
    return Image.fromarray(result.reshape(image.height, image.width, 3))
