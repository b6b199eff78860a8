"""Colour spaces made of a curve per channel and three primaries, converted at any bit depth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from matseek import srgb

Curve = Callable[[np.ndarray], np.ndarray]  # encoded values in 0..1 to linear light

# Chromaticities of red, green and blue.
SRGB_PRIMARIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE_RGB_PRIMARIES = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
P3_PRIMARIES = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
REC2020_PRIMARIES = (0.708, 0.292, 0.170, 0.797, 0.131, 0.046)

_STRIP_PIXELS = 1 << 20


@dataclass(frozen=True, eq=False)
class ColourSpace:
    curves: Sequence[Curve]  # for red, green and blue
    matrix: np.ndarray  # from this space's linear RGB to sRGB's

    @classmethod
    def of_primaries(cls, primaries: Sequence[float], curve: Curve) -> "ColourSpace":
        """A space whose white is D65."""
        return cls([curve] * 3, np.linalg.solve(_to_xyz(SRGB_PRIMARIES), _to_xyz(primaries)))

    def to_srgb(self, pixels: np.ndarray) -> np.ndarray:
        """8-bit sRGB from H x W x 3 unsigned 8- or 16-bit values."""
        levels = np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1)
        tables = [curve(levels).astype(np.float32) for curve in self.curves]
        matrix = self.matrix.T.astype(np.float32)
        result = np.empty(pixels.shape, np.uint8)
        rows = max(1, _STRIP_PIXELS // pixels.shape[1])  # floats for a whole photo would take gigabytes
        for top in range(0, len(pixels), rows):
            strip = pixels[top : top + rows]
            linear = np.stack([table[strip[..., channel]] for channel, table in enumerate(tables)], -1)
            result[top : top + rows] = srgb.to_bytes(linear @ matrix)
        return result


def power_curve(exponent: float) -> Curve:
    return lambda encoded: encoded**exponent


def pq_curve(encoded: np.ndarray) -> np.ndarray:
    """BT.2100 PQ, with white at the 203 nits of BT.2408."""
    root = encoded ** (1 / 78.84375)
    nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return nits / 203


def hlg_curve(encoded: np.ndarray) -> np.ndarray:
    """BT.2100 HLG scene light, with white at the 75% signal of BT.2408."""
    bright = (np.exp((encoded - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(encoded <= 0.5, encoded**2 / 3, bright) / 0.26496256


def _to_xyz(primaries: Sequence[float]) -> np.ndarray:
    x, y = np.reshape(primaries, (3, 2)).T
    columns = np.stack([x, y, 1 - x - y])
    return columns * np.linalg.solve(columns, [0.95046, 1.0, 1.08906])
