"""How much light the GGX lobe reflects in all, by viewing angle and roughness."""

from functools import cache

import numpy as np

_STEPS = 24
_SAMPLES = 24


@cache
def reflectance_table() -> np.ndarray:
    """[view cosine, roughness] -> (a, b), where a surface of normal reflectance F0 returns F0 * a + b."""
    view_z = np.maximum(np.linspace(0, 1, _STEPS), 0.02)[:, None, None, None]
    alpha_squared = np.linspace(0, 1, _STEPS)[:, None, None] ** 4
    quantiles = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    share, azimuth = quantiles[:, None], quantiles * np.pi

    half_z = np.sqrt((1 - share) / (1 + (alpha_squared - 1) * share))
    half_x = np.sqrt(np.maximum(1 - half_z**2, 0)) * np.cos(azimuth)
    view_half = np.maximum(np.sqrt(1 - view_z**2) * half_x + view_z * half_z, 0)
    light_z = np.maximum(2 * view_half * half_z - view_z, 0)

    def slope(z: np.ndarray) -> np.ndarray:
        return np.sqrt(alpha_squared + (1 - alpha_squared) * z**2)

    visibility = 2 * light_z / (light_z * slope(view_z) + view_z * slope(light_z) + 1e-9)
    weight = visibility * view_half / half_z
    grazing = (1 - view_half) ** 5
    table = np.stack([weight * (1 - grazing), weight * grazing], axis=-1).mean(axis=(2, 3))
    return (table / np.maximum(table.sum(axis=-1, keepdims=True), 1)).astype(np.float32)
