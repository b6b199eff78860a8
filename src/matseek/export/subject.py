"""A library's material, made ready to be written in any format."""

import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from matseek import srgb
from matseek.export.maps import Maps, Recipe
from matseek.export.options import Size, SizeLike, parse_size
from matseek.export.pictures import Picture
from matseek.export.saving import safe_stem
from matseek.index.results import MaterialInfo
from matseek.index.roots import reachable
from matseek.materials.limits import MAX_SIDECAR_BYTES
from matseek.materials.texture_set import NormalConvention, TextureSet
from matseek.progress import Progress
from matseek.workers.pool import map_in_order

ASSUMED_WIDTH = 1.0  # metres
RELIEF = 0.01  # from black to white in a height map, as a share of the width: no vendor states it

_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright)[^.]*(\.(txt|md))?", re.I)


@dataclass(frozen=True)
class Subject:
    name: str
    variant: str  # ends the names of a tinted one, so that several tints can share a folder or a scene
    folder: Path  # where its files are
    maps: Maps
    size: Size  # of one tile, in metres
    credit: dict[str, str]  # any of source, link, license and authors
    notes: tuple[str, ...]

    @property
    def stem(self) -> str:
        return safe_stem(self.name) + self.variant

    @property
    def identifier(self) -> str:
        """The name as MaterialX and USD allow it."""
        letters = unicodedata.normalize("NFKD", self.stem).encode("ascii", "ignore").decode()
        word = letters.replace("-", "_").strip("_") or "material"
        return f"_{word}" if word[0].isdigit() else word

    @property
    def notice(self) -> str:
        """The credit on one line."""
        line = ", ".join([self.name, *(f"{key}: {value}" for key, value in self.credit.items())])
        return "".join(letter if letter.isprintable() else " " for letter in line)

    def pictures(self, recipes: Mapping[str, Recipe], progress: Progress) -> dict[str, Picture]:
        made = map_in_order(self.maps.picture, list(recipes.values()), f"Converting {self.name}", progress)
        return dict(zip(recipes, made, strict=True))


def load_subject(
    info: MaterialInfo,
    stored: TextureSet,
    *,
    pixels: int | None,
    size: SizeLike | None = None,
    tint: bytes | None = None,
) -> Subject:
    """Read a material whose files are at hand, with maps of at most `pixels` a side."""
    assert info.root and info.folder
    convention = cast(NormalConvention | None, info.normal_convention)
    color = srgb.linear_color(tint) if tint else None
    maps = Maps(info.root, _finest(stored, info.root), convention, pixels, color)
    variant = f"_{tint.hex()}" if tint else ""

    aspect, notes = maps.pixel_size[1] / maps.pixel_size[0], []
    if size is None and info.physical_size is None:
        notes.append(f"The size of {info.name} is not known, so a tile is taken as {ASSUMED_WIDTH:g} m wide.")
    if info.normal_origin == "assumed" and "normal" in maps.roles:
        notes.append(
            f"The normal map of {info.name} was taken as {info.normal_convention}. "
            "If bumps look like dents, correct it with `matseek normals`."
        )
    tile = parse_size(size or info.physical_size or ASSUMED_WIDTH, "size", aspect)
    return Subject(info.name, variant, info.folder, maps, tile, _credit(info.name, info.folder), tuple(notes))


def licence_files(folder: Path) -> dict[str, bytes]:
    """The licence texts that lie beside a set's maps."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return {
        file.name: file.read_bytes()
        for file in files
        if _LICENCE_FILE.fullmatch(file.name) and file.is_file() and file.stat().st_size < MAX_SIDECAR_BYTES
    }


def _finest(stored: TextureSet, root: Path) -> TextureSet:
    # Large files are the first to be deleted when a disk fills up.
    finer = {role: source for role, source in stored.finer.items() if reachable(root / source.path)}
    return replace(stored, finer=finer).finest()


def _credit(name: str, folder: Path) -> dict[str, str]:
    """From the side-car that `get` and `export` write. Nothing is claimed of a set that has none."""
    record: Any = None
    with suppress(OSError, ValueError), (folder / f"{name.partition('@')[0]}.json").open("rb") as file:
        record = json.loads(file.read(MAX_SIDECAR_BYTES))
    keys = ("source", "link", "license", "authors") if isinstance(record, dict) else ()
    return {key: record[key] for key in keys if isinstance(record.get(key), str) and record[key]}
