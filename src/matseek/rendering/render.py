"""Shade one view."""

from dataclasses import dataclass

import numpy as np

from matseek.rendering.geometry import GBuffer
from matseek.rendering.light import Light
from matseek.rendering.reflectance import reflectance_table
from matseek.rendering.shader import shade
from matseek.rendering.texture import Texture


@dataclass(frozen=True)
class Placement:
    """How a texture lies on a shape."""

    repeats: float = 1.0
    turn: float = 0.0  # radians, anticlockwise
    offset: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Render:
    radiance: np.ndarray  # H x W x 3, linear; black off the shape
    mask: np.ndarray  # H x W, bool; false off the shape and in cut-outs


def render(
    texture: Texture,
    shape: GBuffer,
    light: Light,
    placement: Placement | None = None,
    *,
    light_turn: float = 0.0,
    flash: float = 0.0,
) -> Render:
    """Light a textured shape. `light_turn` is in radians about Z; a `flash` of 1 shows white as white."""
    placement = placement or Placement()
    shaded = shade(
        shape.points,
        texture.texels,
        texture.levels,
        light.panoramas,
        reflectance_table(),
        float(placement.repeats),
        float(placement.turn),
        (float(placement.offset[0]), float(placement.offset[1])),
        float(light_turn),
        float(flash),
    )
    picture = np.zeros((*shape.mask.shape, 4), np.float32)
    # Moving each pixel as one 16-byte item is several times faster than as four floats.
    picture.view(np.complex128)[..., 0][shape.mask] = shaded.view(np.complex128)[:, 0]
    return Render(picture[..., :3], picture[..., 3] > 0.5)
