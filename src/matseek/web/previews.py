"""A material's maps and lit views, as the renderer reads them. No file is ever sent as it is."""

import math
import threading
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.errors import MatseekError
from matseek.export.options import parse_tint
from matseek.index.results import MaterialInfo
from matseek.library import Library
from matseek.materials.material import Material
from matseek.materials.reading import read_material
from matseek.materials.texture_set import ROLES, NormalConvention, TextureSet
from matseek.rendering.geometry import sphere, swatch
from matseek.rendering.render import Placement, render
from matseek.rendering.studio import display, studio_light
from matseek.rendering.texture import COLOR, NORMAL, OPACITY, Texture, pack_texture
from matseek.tint import recoloring
from matseek.web import limits

_MAP_SIDE = 1024


class Preview:
    def __init__(self, material: Material) -> None:
        self._material = material
        self._texture = lru_cache(1)(partial(_tinted, pack_texture(material)))
        self.roles = [role for role in ROLES if getattr(material, role) is not None]

    def map(self, role: str) -> Image.Image:
        values = getattr(self._material, role)
        if role in ("color", "emission"):
            return Image.fromarray(srgb.to_bytes(values))
        shown = values / 2 + 0.5 if role == "normal" else values
        return Image.fromarray((shown.clip(0, 1) * 255 + 0.5).astype(np.uint8))

    def view(
        self, shape: str, side: int, turn: float, roll: float, light: float, tint: str | None
    ) -> Image.Image:
        """RGBA. Angles are in degrees, and half a turn moves the surface by one tile."""
        geometry = sphere(side) if shape == "sphere" else swatch(side)
        placement = Placement(offset=(-turn / 180, roll / 180))
        lit = render(self._texture(tint), geometry, studio_light(), placement, light_turn=math.radians(light))
        pixels = display(lit.radiance)
        return Image.fromarray(np.dstack([pixels, lit.mask * np.uint8(255)]))


class Previews:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._read = lru_cache(limits.MATERIALS_HELD)(_read)
        self._lock = threading.Lock()  # a page asks for every map at once, and they are read only once

    def of(self, info: MaterialInfo) -> Preview:
        texture_set = self._library.texture_set(info.name).to_json()  # as text, it can key the cache
        if info.offline:
            raise MatseekError(f"The files of {info.name} cannot be reached: {info.folder}.")
        with self._lock:
            return self._read(info.root, texture_set, info.normal_convention)


def _read(root: Path, texture_set: str, convention: str | None) -> Preview:
    reading = read_material(
        root,
        TextureSet.from_json(texture_set),
        max_side=_MAP_SIDE,
        normal_convention=cast(NormalConvention | None, convention),
    )
    return Preview(reading.material)


def _tinted(texture: Texture, tint: str | None) -> Texture:
    """As an export would be."""
    if not tint:
        return texture
    texels, (_, height, width) = texture.texels.copy(), texture.levels[0]
    largest = texels[: height * width].reshape(height, width, -1)
    aim = srgb.linear_color(parse_tint(tint))
    curves = recoloring(
        largest[..., COLOR:NORMAL], largest[..., OPACITY] >= largest[..., OPACITY].max() / 2, aim
    )
    texels[:, COLOR:NORMAL] = curves(texels[:, COLOR:NORMAL])
    return replace(texture, texels=texels)
