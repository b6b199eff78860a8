"""The fixed light and views in which every library material is shown and embedded."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.materials.material import Material
from matseek.photos.region import Region, crop_to_mask
from matseek.rendering.geometry import GBuffer, sphere, swatch, unit
from matseek.rendering.light import Light, panorama_directions, prefilter
from matseek.rendering.render import render
from matseek.rendering.texture import Texture, pack_texture

_VIEW_SIDE = 224
# Direction, angular radius in degrees and radiance. The key is off to one side so that relief shows.
_LAMPS = (((-0.62, -0.52, 0.6), 17, 13.0), ((0.9, -0.35, 0.15), 14, 3.5), ((0.35, 0.6, 0.72), 18, 3.0))
_KNEE = 0.75


def index_views(material: Material) -> list[Region]:
    """A flat swatch and a sphere: what the encoder sees of a material."""
    return [crop_to_mask(*_photograph(_texture(material), swatch(_VIEW_SIDE))), sphere_view(material)]


def sphere_view(material: Material) -> Region:
    """The sphere alone: all that a model of the MaRI paper's kind sees of a material."""
    return crop_to_mask(*_on_sphere(material))


def render_thumbnail(material: Material, size: int = 128) -> Image.Image:
    """The material on a sphere, as RGBA with a clear background."""
    pixels, mask = _on_sphere(material)
    picture = Image.fromarray(np.dstack([pixels, mask * np.uint8(255)]))
    return picture.resize((size, size), Image.Resampling.HAMMING)


@cache
def studio_light() -> Light:
    """Colourless soft boxes over a darker floor, whose horizon gives metals something to mirror."""
    directions = panorama_directions()
    up = directions[..., 2]
    radiance = np.interp(up, [-1, -0.25, -0.2, 0.1, 1], [0.42, 0.2, 0.5, 0.62, 0.45])
    for direction, radius, strength in _LAMPS:
        away = np.degrees(np.arccos(np.clip(directions @ unit(np.array(direction)), -1, 1)))
        radiance += strength * np.clip((radius - away) / 4 + 0.5, 0, 1)
    return prefilter(np.repeat(radiance[..., None], 3, axis=2))


def display(radiance: np.ndarray) -> np.ndarray:
    """8-bit sRGB. Highlights roll off, so that white materials keep their pattern."""
    excess = np.maximum(radiance - _KNEE, 0)
    return srgb.to_bytes(radiance - excess * excess / (excess + 1 - _KNEE))


# Each of an index run's threads asks for a material's views, and then for its thumbnail.
_texture = lru_cache(maxsize=8)(pack_texture)


@lru_cache(maxsize=8)
def _on_sphere(material: Material) -> tuple[np.ndarray, np.ndarray]:
    return _photograph(_texture(material), sphere(_VIEW_SIDE))


def _photograph(texture: Texture, shape: GBuffer) -> tuple[np.ndarray, np.ndarray]:
    view = render(texture, shape, studio_light())
    # A cut-out finer than the view's pixels can vanish whole.
    return display(view.radiance), view.mask if view.mask.any() else shape.mask
