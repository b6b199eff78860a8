"""Plausible metalness and roughness for catalogue materials whose source data lacks those maps.

Never for a user's files: there, no metalness map means non-metal.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from matseek import srgb
from matseek.materials.material import DEFAULT_ROUGHNESS, Material

_COATED = {"painted", "rust", "rusted", "rusty"}
# Only these come in gold, copper and silver. Sheet and plate that is coloured or near white is painted.
_ANY_METAL = {"Metal", "Foil"}
_POLISHED = {"Marble", "Onyx", "Porcelain", "Terrazzo"}
_POLISHED_ROUGHNESS = 0.2
# From black to white: among the metals that do have maps, the brighter are the better polished.
_BARE_ROUGHNESS = (0.42, 0.14)


def guess_finish(material: Material, material_class: str, category: str, tags: Collection[str]) -> Material:
    """The material with the maps it lacks filled in. Those it has are left as they are."""
    if material_class == "metal" and material.metalness is None and _COATED.isdisjoint(tags):
        color = srgb.from_linear(material.color)
        bare = _bare_metal(color, any_metal=category in _ANY_METAL)
        polish = np.interp(color.max(axis=2), (0, 1), _BARE_ROUGHNESS).astype(np.float32)
        roughness = DEFAULT_ROUGHNESS + bare * (polish - DEFAULT_ROUGHNESS)
        material = replace(material, metalness=bare)
    elif category in _POLISHED:
        roughness = np.full((1, 1), _POLISHED_ROUGHNESS, np.float32)
    else:
        return material
    return replace(material, roughness=roughness) if material.roughness is None else material


def _bare_metal(color: np.ndarray, *, any_metal: bool) -> np.ndarray:
    """From 0 to 1 for each sRGB texel. Rust, patina and paint are told from metal by their colour."""
    value = color.max(axis=2)
    saturation = 1 - color.min(axis=2) / np.maximum(value, 1e-3)
    grey = _falling(saturation, 0.2, 0.32)
    if not any_metal:
        return grey * _falling(value, 0.72, 0.82)
    warm = (color[..., 0] >= color[..., 1]) & (color[..., 1] >= color[..., 2])
    # Gold and copper are bright all over; rust of the same hue is darker.
    golden = warm & (grey < 1)
    is_golden = golden.mean() > 0.25 and np.median(value[golden]) > 0.7
    return np.maximum(grey, warm) if is_golden else grey


def _falling(values: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.clip((end - values) / (end - start), 0, 1)
