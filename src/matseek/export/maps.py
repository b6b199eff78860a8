"""A set's maps at full size and depth, in whatever packing a format wants.

A file that is right as it stands is handed on byte for byte. One that needs only other channels is moved as
integers, which loses nothing. The rest go through the reader that indexing uses.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matseek import srgb
from matseek.export.pictures import Picture, at_depth, encode_png, quantised
from matseek.materials.decoding import Decoded, stored_bytes, stored_pixels
from matseek.materials.material import DEFAULT_ROUGHNESS, Material
from matseek.materials.normals import MEASURING_SIDE
from matseek.materials.reading import MapReader, read_maps
from matseek.materials.shrinking import resize
from matseek.materials.texture_set import ROLES, MapSource, NormalConvention, TextureSet
from matseek.tint import Recoloring, recoloring

_COLORS = ("color", "emission")
_WITHOUT_MAP = {"roughness": DEFAULT_ROUGHNESS, "metalness": 0.0, "occlusion": 1.0, "nothing": 0.0}


class Recipe(NamedTuple):
    """What one exported image holds, from its first channel on."""

    roles: tuple[str, ...]
    inverted: str | None = None  # this role is turned over: smoothness, or a DirectX normal
    most_bits: int = 16


class _Plane(NamedTuple):
    """One channel of a file."""

    file: MapSource
    channel: int
    inverted: bool


class Maps:
    """`resolution` limits each map's shorter side. `tint` is the colour to give it, in linear light."""

    def __init__(
        self,
        root: Path,
        texture_set: TextureSet,
        convention: NormalConvention | None,
        resolution: int | None = None,
        tint: np.ndarray | None = None,
    ) -> None:
        self._root, self._set, self._resolution = root, texture_set, resolution
        # Reading small proves that every file is whole, and shows which of them mean what they say.
        self._small = MapReader(root, texture_set, MEASURING_SIDE)
        self._small.decode_together(ROLES)
        reading = read_maps(self._small, convention)
        self._convention = reading.normal_convention
        self.preview: Material = reading.material
        if self.preview.opacity is not None and self.preview.opacity.min() > 0.99:
            self.preview = replace(self.preview, opacity=None)
        self.roles = [role for role in ROLES if getattr(self.preview, role) is not None]
        self.pixel_size = reading.pixel_size
        self._tint = None if tint is None else recoloring(self.preview.color, _solid(self.preview), tint)

    def picture(self, recipe: Recipe) -> Picture:
        planes = {role: self._planes(role, role == recipe.inverted) for role in recipe.roles}
        if whole := self._whole_file(recipe, planes):
            return whole
        files = self._stored([plane for part in planes.values() for plane in part])
        parts = {
            role: self._pixels(role, role == recipe.inverted, planes[role], files)
            for role in recipe.roles
            if role in self.roles
        }
        bits = min(recipe.most_bits, max((8 * part.itemsize for part in parts.values()), default=8))
        shape = max((part.shape[:2] for part in parts.values()), default=(4, 4))
        layers = []
        for role in recipe.roles:
            if role in parts:
                layers.append(at_depth(_at_size(parts[role], shape), bits))
            else:
                value = 1 - _WITHOUT_MAP[role] if role == recipe.inverted else _WITHOUT_MAP[role]
                layers.append(np.broadcast_to(quantised(np.array([value]), bits), (*shape, 1)))
        return encode_png(np.concatenate(layers, axis=2))

    def is_cutout(self) -> bool:
        """Whether the opacity is holes in something solid, and not a veil."""
        planes = self._planes("opacity", False)
        opacity = self._pixels("opacity", False, planes, self._stored(planes))[::2, ::2]
        eight_bits = at_depth(opacity, 8)
        solid, veiled = np.mean(eight_bits > 229), np.mean((eight_bits > 25) & (eight_bits <= 229))
        return bool(veiled < 0.3 * solid)

    def _decoded(self, role: str) -> Decoded:
        return self._small.decoded(role if role in self._set.maps else "color")

    def _planes(self, role: str, inverted: bool) -> list[_Plane]:
        """Where in its file a role lies; nothing, if its values have to be worked out."""
        if role not in self.roles or (role == "metalness" and self._set.specular_workflow):
            return []
        source = self._set.maps.get(role) or replace(self._set.maps["color"], channel="A")
        decoded, file = self._decoded(role), MapSource(source.path, source.member)
        if not decoded.literal or self._side(role) < max(decoded.size):
            return []
        values, last = decoded.values, decoded.values.shape[2] - 1
        if role == "normal":
            flipped = inverted != (self._convention == "directx")
            has_blue = values[..., 2].max() >= 0.02
            return [_Plane(file, channel, flipped and channel == 1) for channel in range(3) if has_blue]
        if role in _COLORS:
            planes = [_Plane(file, min(channel, last), False) for channel in range(3)]
            as_stored = srgb.to_linear(values)
        else:
            channel = last + 1 if source.channel == "A" else min("RGB".index(source.channel or "R"), last)
            planes = [_Plane(file, channel, inverted != source.inverted)]
            stored = values[..., channel] if channel <= last else np.asarray(decoded.alpha)
            as_stored = 1 - stored if source.inverted else stored
        return planes if np.allclose(as_stored, getattr(self.preview, role), atol=0.004) else []

    def _whole_file(self, recipe: Recipe, planes: dict[str, list[_Plane]]) -> Picture | None:
        first = recipe.roles[0]
        if not all(planes.values()) or (first == "color" and self._tint is not None):
            return None
        decoded, wanted = self._decoded(first), [plane for part in planes.values() for plane in part]
        count = decoded.values.shape[2] + (decoded.alpha is not None)
        if len(wanted) == 1 and count == 3 and np.ptp(decoded.values, axis=2).max() < 0.004:
            count = 1  # grey, saved as RGB
        as_stored = [_Plane(wanted[0].file, channel, False) for channel in range(count)]
        if wanted != as_stored or not decoded.common_format or decoded.bits > recipe.most_bits:
            return None
        return Picture(decoded.common_format, stored_bytes(self._root, wanted[0].file))

    def _stored(self, planes: list[_Plane]) -> dict[MapSource, np.ndarray]:
        files = list(dict.fromkeys(plane.file for plane in planes))
        with ThreadPoolExecutor() as threads:
            return dict(zip(files, threads.map(partial(stored_pixels, self._root), files), strict=True))

    def _pixels(
        self, role: str, inverted: bool, planes: list[_Plane], files: dict[MapSource, np.ndarray]
    ) -> np.ndarray:
        if planes:
            stored = files[planes[0].file]
            pixels = np.stack([~stored[..., c] if flip else stored[..., c] for _, c, flip in planes], axis=2)
        else:
            pixels = quantised(self._worked_out(role, inverted), self._decoded(role).bits)
        return _tinted(pixels, self._tint) if role == "color" and self._tint is not None else pixels

    def _worked_out(self, role: str, inverted: bool) -> np.ndarray:
        reader = MapReader(self._root, self._set, self._side(role))
        if role == "normal":
            green = -1 if inverted != (self._convention == "directx") else 1
            return np.asarray(reader.normal()) * np.array([0.5, 0.5 * green, 0.5], np.float32) + 0.5
        if role in self._set.maps and role not in _COLORS:
            values = reader.grey(role)
        else:
            values = getattr(read_maps(reader, None, [role]).material, role)
        values = np.atleast_3d(np.asarray(values))
        return srgb.from_linear(values) if role in _COLORS else 1 - values if inverted else values

    def _side(self, role: str) -> int:
        """The longer side that a role's map is to have."""
        size = self._decoded(role).size
        return min(max(size), round((self._resolution or min(size)) * max(size) / min(size)))


def _at_size(pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if pixels.shape[:2] == shape:
        return pixels
    values = pixels / np.float32(np.iinfo(pixels.dtype).max)
    return quantised(resize(values, (shape[1], shape[0])), 8 * pixels.itemsize)


def _solid(material: Material) -> np.ndarray:
    """Which texels of the colour map show: what lies under a cut-out's holes is often plain black."""
    height, width = material.color.shape[:2]
    if material.opacity is None:
        return np.ones((height, width), bool)
    opacity = resize(material.opacity[..., None], (width, height))[..., 0]
    return opacity >= opacity.max() / 2


def _tinted(pixels: np.ndarray, tint: Recoloring) -> np.ndarray:
    pixels = np.stack([tint.faded(row) for row in pixels])  # by rows, so as to make no large array of floats
    levels = srgb.to_linear(np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1))
    tables = quantised(srgb.from_linear(tint(levels[:, None])), 8 * pixels.itemsize).T
    return np.stack([table[pixels[..., channel]] for channel, table in enumerate(tables)], axis=2)
