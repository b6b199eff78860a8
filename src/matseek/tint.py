"""A tint is the typical colour that a surface is to have: read from a photo, and given to a colour map.

Being an aim and not a factor, it holds for whichever files are exported, even those not downloaded yet.
"""

from dataclasses import dataclass, replace

import numpy as np

from matseek import srgb
from matseek.photos.region import Region

# Uneven steps, so that the samples cannot fall in with a weave or a grid of tiles.
_PLACES = np.sort(np.arange(2048) * (np.sqrt(5) - 1) / 2 % 1)
_MOST_GAIN = 16  # more would bring up a nearly empty channel's noise
_HARMLESS_SPREAD = 1.2  # the largest channel's gain over the smallest's
_NEARLY_BLACK = 0.002
_ROUNDS = 16


def suggested_tint(region: Region) -> str:
    """A region's typical colour, as "#rrggbb"."""
    color = _typical(srgb.from_bytes(_samples(region.pixels, region.mask)))
    return f"#{srgb.to_bytes(color).tobytes().hex()}"


@dataclass(frozen=True, eq=False)
class Recoloring:
    """Fades a map's own hues; then a curve for each channel, in linear light, takes `start` to `end`."""

    start: np.ndarray
    end: np.ndarray
    saturation: float

    def faded(self, encoded: np.ndarray) -> np.ndarray:
        """The first step alone, on sRGB values of any type. It leaves a grey as it is."""
        mix = self.saturation * np.eye(3) + (1 - self.saturation) * srgb.LUMINANCE[:, None]
        mixed = np.broadcast_to(encoded, (*encoded.shape[:-1], 3)) @ mix.astype(np.float32)
        return mixed if encoded.dtype.kind == "f" else np.rint(mixed, out=mixed).astype(encoded.dtype)

    def __call__(self, colors: np.ndarray) -> np.ndarray:
        """Darkening is a multiplication. Lightening leaves white as it is, so that nothing clips."""
        colors = srgb.to_linear(self.faded(srgb.from_linear(colors)))
        start = self.start.clip(1e-6, 1 - 1e-6)
        gain = (self.end * (1 - start) / (start * (1 - self.end) + 1e-12)).clip(1, _MOST_GAIN)
        raised, reached = (gain * each / (1 + (gain - 1) * each) for each in (colors, start))
        lightened = raised + (1 - raised) * (self.end - reached) / (1 - reached)
        return np.where(self.end < start, colors * self.end / start, lightened).clip(0, 1)


def recoloring(color: np.ndarray, solid: np.ndarray, tint: np.ndarray) -> Recoloring:
    """What gives the `solid` texels of a colour map the typical colour `tint`. All is in linear light."""
    samples = _samples(color, solid).astype(np.float64)
    own = _typical(samples)
    # Unequal gains turn a map's slight changes of hue into blotches, so it is faded as they differ.
    gains = (tint + _NEARLY_BLACK) / (own + _NEARLY_BLACK)
    fading = Recoloring(own, own, min(1.0, _HARMLESS_SPREAD * float(gains.min() / gains.max())))
    curves = replace(fading, start=_typical(fading(samples)), end=tint)
    # The curves bend, and change which texels are the middle ones, so the first try falls a little short.
    for _ in range(_ROUNDS):
        miss = tint - _typical(curves(samples))
        curves = replace(curves, end=(curves.end + miss / 2).clip(0, 1))
    return curves


def _samples(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    inside = np.flatnonzero(mask)
    return pixels[np.divmod(inside[(_PLACES * len(inside)).astype(int)], mask.shape[1])]


def _typical(colors: np.ndarray) -> np.ndarray:
    """The mean of the middle half by luminance, which leaves out shadows and highlights."""
    quarter = len(colors) // 4
    return colors[np.argsort(np.vecdot(colors, srgb.LUMINANCE))[quarter:-quarter]].mean(axis=0)
