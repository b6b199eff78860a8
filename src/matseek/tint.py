"""A tint is the typical colour that a surface is to have: read from a photo, and given to a colour map.

Being an aim and not a factor, it holds for whichever files are exported, even those not downloaded yet.
"""

from dataclasses import dataclass

import numpy as np

from matseek import srgb
from matseek.photos.region import Region

# Uneven steps, so that the samples cannot fall in with a weave or a grid of tiles.
_PLACES = np.sort(np.arange(2048) * (np.sqrt(5) - 1) / 2 % 1)
_MOST_GAIN = 16  # more would bring up a nearly empty channel's noise
_ROUNDS = 16


def suggested_tint(region: Region) -> str:
    """A region's typical colour, as "#rrggbb"."""
    color = _typical(srgb.from_bytes(_samples(region.pixels, region.mask)))
    return f"#{srgb.to_bytes(color).tobytes().hex()}"


@dataclass(frozen=True, eq=False)
class Recoloring:
    """A curve for each channel, in linear light, that takes the colour `start` to `end`."""

    start: np.ndarray
    end: np.ndarray

    def __call__(self, colors: np.ndarray) -> np.ndarray:
        """Darkening is a multiplication. Lightening leaves white as it is, so that nothing clips."""
        start = self.start.clip(1e-6, 1 - 1e-6)
        gain = (self.end * (1 - start) / (start * (1 - self.end) + 1e-12)).clip(1, _MOST_GAIN)
        raised, reached = (gain * each / (1 + (gain - 1) * each) for each in (colors, start))
        lightened = raised + (1 - raised) * (self.end - reached) / (1 - reached)
        return np.where(self.end < start, colors * self.end / start, lightened).clip(0, 1)


def recoloring(color: np.ndarray, solid: np.ndarray, tint: np.ndarray) -> Recoloring:
    """What gives the `solid` texels of a colour map the typical colour `tint`. All is in linear light."""
    samples = _samples(color, solid).astype(np.float64)
    curves = Recoloring(_typical(samples), tint)
    # The curves bend, and change which texels are the middle ones, so the first try falls a little short.
    for _ in range(_ROUNDS):
        miss = tint - _typical(curves(samples))
        curves = Recoloring(curves.start, (curves.end + miss / 2).clip(0, 1))
    return curves


def _samples(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    inside = np.flatnonzero(mask)
    return pixels[np.divmod(inside[(_PLACES * len(inside)).astype(int)], mask.shape[1])]


def _typical(colors: np.ndarray) -> np.ndarray:
    """The mean of the middle half by luminance, which leaves out shadows and highlights."""
    quarter = len(colors) // 4
    return colors[np.argsort(np.vecdot(colors, srgb.LUMINANCE))[quarter:-quarter]].mean(axis=0)
