"""Bring a texture set's files to one canonical material."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from matseek.errors import MatseekError
from matseek.materials import normals
from matseek.materials.colors import linear_color
from matseek.materials.decoding import Decoded, decode
from matseek.materials.material import Material
from matseek.materials.scanning import scan
from matseek.materials.specular import to_metallic
from matseek.materials.texture_set import ROLES, NormalConvention, TextureSet

# "assumed": the map gave no clue, so its vendor's habit stands.
ConventionOrigin = Literal["named", "inferred", "assumed", "overridden"]

_GREY_ROLES = ("roughness", "metalness", "height", "occlusion", "opacity")
_LIGHT_ROLES = ("color", "specular", "emission")


@dataclass(frozen=True)
class Reading:
    """A material, and how it was read."""

    material: Material
    pixel_size: tuple[int, int]  # width and height of the colour map in its file
    normal_convention: NormalConvention | None  # of the file; None when no normal map was read
    convention_origin: ConventionOrigin | None
    notes: tuple[str, ...]


def read_material(
    root: Path,
    texture_set: TextureSet,
    *,
    max_side: int = 512,
    normal_convention: NormalConvention | None = None,
    roles: Collection[str] = ROLES,
) -> Reading:
    """Read the colour map and those of `roles` that the set has, shrunk to at most `max_side` pixels."""
    return read_maps(MapReader(root, texture_set, max_side), normal_convention, roles)


def read_maps(
    reader: "MapReader", normal_convention: NormalConvention | None, roles: Collection[str] = ROLES
) -> Reading:
    texture_set = reader.texture_set
    present = [role for role in roles if role in texture_set.maps]
    color = reader.light("color")
    maps = {role: reader.grey(role) for role in present if role in _GREY_ROLES}
    if texture_set.specular_workflow:
        color, metalness = reader.metallic(color)
        maps["metalness"] = metalness if "metalness" in roles else None
    if "opacity" in roles and "opacity" not in present:
        maps["opacity"] = reader.alpha_as_opacity()
    if "emission" in present:
        maps["emission"] = reader.light("emission")
    convention: NormalConvention | None = None
    origin: ConventionOrigin | None = None
    if "normal" in present and (normal := reader.normal()) is not None:
        convention, origin = (
            (normal_convention, "overridden") if normal_convention else reader.convention(normal)
        )
        if convention == "directx":
            normal[..., 1] *= -1
        maps["normal"] = normal
    return Reading(
        Material(color, **maps), reader.decoded("color").size, convention, origin, tuple(reader.notes)
    )


def read_folder(folder: Path, max_side: int = 512) -> Material:
    """The material of a folder that holds exactly one set."""
    sets = scan(folder).sets
    if len(sets) != 1:
        raise MatseekError(f"{folder} holds {len(sets)} texture sets, not one.")
    return read_material(folder, sets[0], max_side=max_side).material


class MapReader:
    """Decodes each file of one set once, and collects notes."""

    def __init__(self, root: Path, texture_set: TextureSet, max_side: int) -> None:
        self.root, self.texture_set, self.max_side = root, texture_set, max_side
        self.maps = texture_set.maps
        self.notes: list[str] = []
        self._files: dict[Path, Decoded] = {}

    def decoded(self, role: str) -> Decoded:
        file = self.maps[role].location(self.root)
        if file not in self._files:
            shares = [other for other in _LIGHT_ROLES if other in self.maps and self._same_file(other, role)]
            self._files[file] = decode(
                self.root,
                self.maps[shares[0] if shares else role],
                self.max_side,
                light=bool(shares),
                cutout="color" in shares and self._alpha_is_free(),
            )
        return self._files[file]

    def decode_together(self, roles: Collection[str]) -> None:
        """Decode these roles' files now, side by side, for a caller who has only this set to read."""
        by_file = {self.maps[role].location(self.root): role for role in roles if role in self.maps}
        with ThreadPoolExecutor() as threads:
            list(threads.map(self.decoded, by_file.values()))

    def _same_file(self, role: str, other: str) -> bool:
        first, second = self.maps[role], self.maps[other]
        return (first.path, first.member) == (second.path, second.member)

    def _alpha_is_free(self) -> bool:
        """Whether the colour map's alpha can only mean opacity."""
        return not any(
            source.channel == "A" and self._same_file(role, "color")
            for role, source in self.maps.items()
            if role != "opacity"
        )

    def light(self, role: str) -> np.ndarray:
        return linear_color(self.decoded(role), self.maps[role].color_space, self.notes)

    def grey(self, role: str) -> np.ndarray | None:
        source, decoded = self.maps[role], self.decoded(role)
        if source.channel == "A":
            if decoded.alpha is None:
                self.notes.append(f"no {role}: its file has no alpha channel")
                return None
            values = decoded.alpha
        else:
            values = decoded.values[..., min("RGB".index(source.channel or "R"), decoded.values.shape[2] - 1)]
            # Some tools save a mask as white on transparent.
            if role == "opacity" and not source.channel and decoded.alpha is not None and values.min() > 0.99:
                values = decoded.alpha
        low, high = float(values.min()), float(values.max())
        if role == "height" and (low < -0.001 or high > 1.001):
            self.notes.append(f"heights from {low:.3g} to {high:.3g} were scaled to 0..1")
            values = (values - low) / max(high - low, 1e-6)
        return (1 - values if source.inverted else values).clip(0, 1)

    def alpha_as_opacity(self) -> np.ndarray | None:
        alpha = self.decoded("color").alpha
        # Nothing that is see-through all over is a cut-out: such an alpha is unused, or holds other data.
        if alpha is None or not self._alpha_is_free() or alpha.min() > 0.99 or alpha.max() < 0.5:
            return None
        self.notes.append("opacity is the colour map's alpha")
        return alpha.clip(0, 1)

    def metallic(self, diffuse: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        converted = to_metallic(diffuse, self.light("specular"))
        self.notes.append(
            "converted from the specular workflow"
            if converted
            else "the specular map shows highlights, not metal, and was left out"
        )
        return converted or (diffuse, None)

    def normal(self) -> np.ndarray | None:
        normal = normals.unit_normals(self.decoded("normal").values)
        if normal is None:
            self.notes.append("the file named as its normal map holds no tangent-space normals")
        return normal

    def convention(self, normal: np.ndarray) -> tuple[NormalConvention, ConventionOrigin]:
        if named := self.maps["normal"].convention:
            return named, "named"
        if self.max_side < min(normals.MEASURING_SIDE, max(self.decoded("normal").size)):
            finer = MapReader(self.root, self.texture_set, normals.MEASURING_SIDE)
            if (detailed := finer.normal()) is not None:
                return finer.convention(detailed)
        measured = normals.convention_by_curl(normal)
        if not measured and "height" in self.maps and (height := self.grey("height")) is not None:
            measured = normals.convention_by_height(normal, height)
        return (measured, "inferred") if measured else (self.texture_set.usual_convention, "assumed")
