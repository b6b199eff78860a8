"""From the specular workflow's diffuse and specular maps to base colour and metalness."""

import numpy as np

from matseek import srgb
from matseek.materials.shrinking import resize

_DIELECTRIC = 0.04  # the reflectance of a non-metal, head on
_BRIGHTER_THAN_ANY_DIELECTRIC = 0.1


def to_metallic(diffuse: np.ndarray, specular: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Colour and metalness from linear maps; None if the specular map is only the strength of a highlight."""
    specular = resize(specular, (diffuse.shape[1], diffuse.shape[0]))
    matte, shiny = diffuse @ srgb.LUMINANCE, specular @ srgb.LUMINANCE
    if _is_highlight_mask(matte, shiny):
        return None
    # A base colour c with metalness m has diffuse c (1 - m) and specular 0.04 (1 - m) + c m. Without c,
    # that is a quadratic in (1 - m); its smaller root is written so that it holds for a black diffuse.
    total = matte + np.maximum(shiny, _DIELECTRIC)
    root = np.sqrt(np.maximum(total**2 - 4 * _DIELECTRIC * matte, 0))
    dielectric = np.where(shiny > _DIELECTRIC, 2 * matte / (total + root), 1).clip(0, 1)
    # Fading metalness in keeps a black non-metal, whose reflectance is a little high, from becoming metal.
    metalness = (1 - dielectric) * (
        (shiny - _DIELECTRIC) / (_BRIGHTER_THAN_ANY_DIELECTRIC - _DIELECTRIC)
    ).clip(0, 1)
    reflected = np.maximum(specular - _DIELECTRIC * (1 - metalness[..., None]), 0)
    color = diffuse + reflected * (metalness[..., None] * 10).clip(0, 1)
    return color.clip(0, 1).astype(np.float32), metalness.astype(np.float32)


def _is_highlight_mask(matte: np.ndarray, shiny: np.ndarray) -> bool:
    """In the specular workflow what reflects strongly is metal, and so has next to no diffuse colour."""
    bright = shiny > _BRIGHTER_THAN_ANY_DIELECTRIC
    if not bright.any():
        return False
    brightest = shiny >= np.quantile(shiny[bright], 0.9)
    return bool(matte[brightest].mean() > 0.1 * shiny[brightest].mean())
