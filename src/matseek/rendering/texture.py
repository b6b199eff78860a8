"""A material's maps, interleaved and mipmapped for the shader."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from matseek.materials.material import DEFAULT_ROUGHNESS, Material

COLOR, NORMAL, ROUGHNESS, METALNESS, OPACITY, CHANNELS = 0, 3, 6, 7, 8, 9
# Below this share of solid texels the map means see-through, as for glass, and not a cut-out.
_MIN_SOLID_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Texture:
    """One unit of UV spans the shorter side, so texels stay square."""

    texels: np.ndarray  # every level's texels, CHANNELS wide
    levels: np.ndarray  # first texel, height and width of each level


def pack_texture(material: Material) -> Texture:
    """Prepare a material once for any number of views."""
    opacity = material.opacity
    if opacity is not None and (opacity > 0.5).mean() < _MIN_SOLID_SHARE:
        opacity = None
    maps = [material.color, material.normal, material.roughness, material.metalness, opacity]
    height, width = max((values.shape[:2] for values in maps if values is not None), key=min)
    level = np.empty((height, width, CHANNELS), np.float32)
    level[:] = (0, 0, 0, 0, 0, 1, DEFAULT_ROUGHNESS, 0, 1)
    for first, values in zip((COLOR, NORMAL, ROUGHNESS, METALNESS, OPACITY), maps, strict=True):
        if values is not None:
            values = resize_map(np.atleast_3d(values), height, width)
            level[..., first : first + values.shape[2]] = values

    levels = [level]
    while min(level.shape[:2]) >= 8:
        level = resize_map(level, level.shape[0] // 2, level.shape[1] // 2)
        levels.append(level)
    sizes = np.array([level.shape[:2] for level in levels])
    starts = np.cumsum([0, *sizes.prod(axis=1)[:-1]])
    texels = np.concatenate([level.reshape(-1, CHANNELS) for level in levels])
    return Texture(texels, np.column_stack([starts, sizes]).astype(np.int64))


def resize_map(values: np.ndarray, height: int, width: int) -> np.ndarray:
    """An H x W x C float map at another size."""
    if values.shape[:2] == (height, width):
        return values
    if values.shape[:2] == (2 * height, 2 * width):
        rows = values[::2] + values[1::2]
        return (rows[:, ::2] + rows[:, 1::2]) / 4
    planes = [Image.fromarray(plane.astype(np.float32)) for plane in np.moveaxis(values, 2, 0)]
    return np.dstack(
        [np.asarray(plane.resize((width, height), Image.Resampling.BILINEAR)) for plane in planes]
    )
