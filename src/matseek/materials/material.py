"""The one form that every texture set is brought to."""

from dataclasses import dataclass

import numpy as np

DEFAULT_ROUGHNESS = 0.6


@dataclass(frozen=True, eq=False)
class Material:
    """Metallic-roughness maps as float32 arrays, top row first. Maps may differ in size.

    Without a map, a material is flat, non-metal, opaque and of `DEFAULT_ROUGHNESS`.
    """

    color: np.ndarray  # H x W x 3, linear sRGB
    normal: np.ndarray | None = None  # H x W x 3 in -1..1; OpenGL: +X right, +Y up the picture
    roughness: np.ndarray | None = None  # H x W in 0..1, as are the next four
    metalness: np.ndarray | None = None
    height: np.ndarray | None = None
    occlusion: np.ndarray | None = None
    opacity: np.ndarray | None = None
    emission: np.ndarray | None = None  # H x W x 3, linear sRGB
