"""Bring a texture set's files to one canonical material."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.errors import MatseekError
from matseek.materials.material import Material
from matseek.materials.scanning import scan
from matseek.materials.texture_set import ROLES, NormalConvention, TextureSet

# "assumed": the map gave no clue, so its vendor's habit stands.
ConventionOrigin = Literal["named", "inferred", "assumed", "overridden"]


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
    maps = {}
    for role, path in texture_set.paths(root).items():
        if role != "color" and role not in roles:
            continue
        try:
            with Image.open(path) as image:
                if role == "color":
                    size = image.size
                image.thumbnail((max_side, max_side))
                pixels = np.asarray(image.convert("RGB" if role in ("color", "normal") else "L"))
        except OSError as error:
            raise MatseekError(f"cannot read {path}: {error}") from error
        values = srgb.from_bytes(pixels) if role == "color" else pixels.astype(np.float32) / 255
        maps[role] = values * 2 - 1 if role == "normal" else values
    if "normal" not in maps:
        return Reading(Material(**maps), size, None, None, ())
    if normal_convention == "directx":
        maps["normal"][..., 1] *= -1
    origin: ConventionOrigin = "overridden" if normal_convention else "assumed"
    return Reading(Material(**maps), size, normal_convention or "opengl", origin, ())


def read_folder(folder: Path, max_side: int = 512) -> Material:
    """The material of a folder that holds exactly one set."""
    sets = scan(folder).sets
    if len(sets) != 1:
        raise MatseekError(f"{folder} holds {len(sets)} texture sets, not one")
    return read_material(folder, sets[0], max_side=max_side).material
