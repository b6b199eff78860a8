"""Image-based light, prefiltered so that shading needs two look-ups."""

from dataclasses import dataclass
from functools import cache

import numpy as np

ROWS = 64
COLUMNS = 2 * ROWS
ROUGHNESS_LEVELS = 7


@dataclass(frozen=True, eq=False)
class Light:
    """Panoramas of radiance: one blurred for each roughness from 0 to 1, and last the diffuse one."""

    panoramas: np.ndarray  # (ROUGHNESS_LEVELS + 1) x ROWS x COLUMNS x 3


def panorama_directions() -> np.ndarray:
    """The direction of each texel. Z is up and the middle column looks along +X, as in Blender."""
    polar = (np.arange(ROWS)[:, None] + 0.5) * np.pi / ROWS
    azimuth = np.pi - (np.arange(COLUMNS) + 0.5) * 2 * np.pi / COLUMNS
    components = np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)
    return np.stack(np.broadcast_arrays(*components), axis=-1)


def prefilter(radiance: np.ndarray) -> Light:
    """The light of a linear ROWS x COLUMNS x 3 panorama."""
    spectrum = np.fft.rfft(radiance, axis=1).transpose(1, 0, 2)
    blurred = np.fft.irfft(_kernel_spectra() @ spectrum, COLUMNS, axis=1).transpose(0, 2, 1, 3)
    return Light(np.ascontiguousarray(np.maximum([radiance, *blurred], 0), np.float32))


@cache
def _kernel_spectra() -> np.ndarray:
    """Blurring on a sphere is a circular convolution along each pair of rows, so it goes by FFT."""
    directions = panorama_directions().astype(np.float32)
    cosine = np.maximum(np.einsum("oc,ijc->oij", directions[:, 0], directions), 0)
    diffuse = cosine * np.hypot(directions[..., 0], directions[..., 1])
    half_cosine_squared = (1 + cosine) / 2
    kernels = [
        diffuse / (1 + half_cosine_squared * (roughness**4 - 1)) ** 2
        for roughness in np.linspace(0, 1, ROUGHNESS_LEVELS)[1:].tolist()
    ]
    normalised = np.stack([kernel / kernel.sum(axis=(1, 2), keepdims=True) for kernel in [*kernels, diffuse]])
    return np.ascontiguousarray(np.fft.rfft(normalised).real.transpose(0, 3, 1, 2))
