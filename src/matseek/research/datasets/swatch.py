"""Lift a delit, tileable swatch from a photo, and render it on the sphere."""

import numpy as np
from PIL import Image
from scipy import ndimage

from matseek import srgb
from matseek.encoder import MATERIAL_SIDE
from matseek.materials.material import DEFAULT_ROUGHNESS, Material
from matseek.photos.region import Region
from matseek.rendering.studio import sphere_view

# One photo does not show roughness, so the prompt stands in for it.
_ROUGHNESS = {"metal": 0.35, "plastic": 0.4, "ceramic": 0.3, "leather": 0.5, "fabric": 0.9, "stone": 0.75}
_OVERLAP = 0.2
# What the studio light adds to every non-metal as reflection, and a photo holds already.
_SHEEN = 0.025


def swatch_sphere(patch: np.ndarray, prompt: str) -> Region:
    image = Image.fromarray(patch)
    image.thumbnail((MATERIAL_SIDE, MATERIAL_SIDE))
    color = make_tileable(delight(srgb.from_bytes(np.asarray(image))))
    color = np.clip(color - np.minimum(_SHEEN, color.mean(axis=(0, 1)) / 2), 0, 1)
    # A small swatch repeats, or the sphere would show it blurred.
    repeats = max(1, round(0.6 * MATERIAL_SIDE / len(color)))
    roughness = np.full((1, 1), _ROUGHNESS.get(prompt, DEFAULT_ROUGHNESS), np.float32)
    return sphere_view(Material(np.tile(color, (repeats, repeats, 1)), roughness=roughness))


def delight(linear: np.ndarray) -> np.ndarray:
    """Divide out brightness that changes slowly, which is taken to be shading."""
    shading = ndimage.gaussian_filter(linear @ srgb.LUMINANCE, len(linear) / 10, mode="nearest") + 1e-3
    return linear * (np.median(shading) / shading)[..., None]


def make_tileable(color: np.ndarray) -> np.ndarray:
    """Fade each far edge into the opposite one. The weights' squares sum to one, which keeps the contrast."""
    mean = color.mean(axis=(0, 1))
    detail = color - mean
    for _ in range(2):
        overlap = round(_OVERLAP * len(detail))
        angle = ((np.arange(overlap, dtype=np.float32) + 0.5) * np.pi / (2 * overlap))[:, None, None]
        faded = detail[:overlap] * np.sin(angle) + detail[-overlap:] * np.cos(angle)
        detail = np.concatenate([faded, detail[overlap:-overlap]]).swapaxes(0, 1)
    return detail + mean
