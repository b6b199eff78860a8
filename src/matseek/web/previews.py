"""A material's maps and lit views, as the renderer reads them. No file is ever sent as it is."""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.errors import MatseekError
from matseek.index.results import MaterialInfo
from matseek.library import Library
from matseek.materials.reading import read_material
from matseek.materials.texture_set import ROLES, NormalConvention, TextureSet
from matseek.rendering.geometry import sphere, swatch
from matseek.rendering.render import Placement, render
from matseek.rendering.studio import display, studio_light
from matseek.rendering.texture import Texture, pack_texture
from matseek.web import limits

_MAP_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Preview:
    texture: Texture
    maps: dict[str, Image.Image]  # by role

    def view(self, shape: str, side: int, turn: float, roll: float, light: float) -> Image.Image:
        """RGBA. Angles are in degrees, and half a turn moves the surface by one tile."""
        geometry = sphere(side) if shape == "sphere" else swatch(side)
        placement = Placement(offset=(-turn / 180, roll / 180))
        lit = render(self.texture, geometry, studio_light(), placement, light_turn=math.radians(light))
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
    material = read_material(
        root,
        TextureSet.from_json(texture_set),
        max_side=_MAP_SIDE,
        normal_convention=cast(NormalConvention | None, convention),
    ).material
    maps = {role: _picture(role, values) for role in ROLES if (values := getattr(material, role)) is not None}
    return Preview(pack_texture(material), maps)


def _picture(role: str, values: np.ndarray) -> Image.Image:
    if role in ("color", "emission"):
        return Image.fromarray(srgb.to_bytes(values))
    shown = values / 2 + 0.5 if role == "normal" else values
    return Image.fromarray((shown.clip(0, 1) * 255 + 0.5).astype(np.uint8))
