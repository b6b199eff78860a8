"""Find the materials, meshes, lights and photos that research starts from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from matseek.encoder import MATERIAL_ROLES
from matseek.errors import MatseekError
from matseek.materials.material import Material
from matseek.materials.reading import read_material
from matseek.materials.scanning import scan
from matseek.materials.texture_set import TextureSet
from matseek.photos.photo import read_photo
from matseek.progress import Progress, silent
from matseek.research.settings import digest
from matseek.research.tables import read_by_id
from matseek.workers.pool import map_in_order

Item = TypeVar("Item")

CLASSES = (
    *("ceramic", "fabric", "ground", "leather", "metal", "other"),
    *("paper", "plant", "plastic", "rubber", "stone", "wood"),
)
UNLABELLED = -1
_SUFFIXES = {
    "mesh": (".glb", ".gltf", ".obj"),
    "light": (".hdr", ".exr"),
    "photo": (".jpg", ".jpeg", ".png", ".webp", ".heic", ".avif", ".tif", ".tiff"),
}
_TRIAL_SIDE = 32


@dataclass(frozen=True)
class SourceMaterial:
    root: Path
    texture_set: TextureSet
    label: int = UNLABELLED  # or a place in CLASSES

    @property
    def family(self) -> str:
        return family_of(self.texture_set.name)

    @property
    def state(self) -> tuple[str, str, int]:
        """Changes when its files or its class do."""
        return self.texture_set.key, self.texture_set.signature, self.label

    def read(self, side: int) -> Material:
        return read_material(self.root, self.texture_set, max_side=side, roles=MATERIAL_ROLES).material


@dataclass(frozen=True)
class SourcePhoto:
    path: Path
    label: int

    @property
    def source(self) -> str:
        return self.path.stem.partition("_")[0]

    @property
    def family(self) -> str:
        return self.path.stem


@dataclass(frozen=True)
class Sources:
    materials: tuple[SourceMaterial, ...]
    meshes: tuple[Path, ...] = ()
    lights: tuple[Path, ...] = ()
    photos: tuple[SourcePhoto, ...] = ()
    pictures: tuple[SourcePhoto, ...] = ()  # of everyday things, for the teacher alone
    skipped: list[str] = field(default_factory=list)  # why each file that cannot be read was left out

    def digest(self) -> str:
        files = (*self.meshes, *self.lights, *(photo.path for photo in self.photos + self.pictures))
        return digest(
            [
                [material.state for material in self.materials],
                [(path.name, path.stat().st_size) for path in files],
                [photo.label for photo in self.photos],
            ]
        )


def find_sources(
    materials: Path,
    *,
    labels: Path | None = None,
    meshes: Path | None = None,
    lights: Path | None = None,
    photos: Path | None = None,
    pictures: Path | None = None,
    progress: Progress = silent,
) -> Sources:
    """Each is read once now, so that a broken file is left out and does not end a run hours later."""
    from matseek.research.scenes.meshes import read_mesh
    from matseek.research.scenes.panorama import read_panorama

    skipped: list[str] = []

    def readable(items: Sequence[Item], read: Callable[[Item], object], kind: str) -> tuple[Item, ...]:
        faults = list(map_in_order(partial(_fault, read), items, f"Checking each {kind}", progress))
        if items and all(faults):
            raise MatseekError(f"No {kind} can be read. {faults[0]}")
        skipped.extend(filter(None, faults))
        return tuple(item for item, fault in zip(items, faults, strict=True) if not fault)

    def files(folder: Path | None, read: Callable[[Path], object], kind: str) -> tuple[Path, ...]:
        return readable(files_in(folder, kind), read, kind) if folder else ()

    def classed(folder: Path | None) -> tuple[SourcePhoto, ...]:
        return tuple(
            SourcePhoto(path, _label(path.parent.name)) for path in files(folder, read_photo, "photo")
        )

    return Sources(
        readable(find_materials(materials, labels), lambda each: each.read(_TRIAL_SIDE), "material"),
        files(meshes, read_mesh, "mesh"),
        files(lights, read_panorama, "light"),
        classed(photos),
        classed(pictures),
        skipped,
    )


def find_materials(root: Path, labels: Path | None = None) -> tuple[SourceMaterial, ...]:
    """With `labels`, only those that it marks `train`."""
    rows = read_by_id(labels, ("split", "class")) if labels else {}
    sets = sorted(scan(root).sets, key=lambda texture_set: (texture_set.name, texture_set.key))
    if not sets:
        raise MatseekError(f"There is no texture set in {root}.")
    if not labels:
        return tuple(SourceMaterial(root, each) for each in sets)
    classes = {name: row["class"] for name, row in rows.items() if row["split"] == "train"}
    if not (chosen := [each for each in sets if each.name in classes]):
        raise MatseekError(
            f"{labels} gives the split train to no material in {root}, such as {sets[0].name}."
        )
    return tuple(SourceMaterial(root, each, _label(classes[each.name])) for each in chosen)


def files_in(folder: Path, kind: str) -> tuple[Path, ...]:
    found = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in _SUFFIXES[kind])
    if not found:
        raise MatseekError(f"There is no {kind} ({', '.join(_SUFFIXES[kind])}) in {folder}.")
    return tuple(found)


def family_of(name: str) -> str:
    """Shared by near-duplicates such as Metal055A and Metal055B, or rust_01 and rust_02."""
    return re.sub(r"(?<=\d)[A-Z]$|_\d+$", "", name)


def class_of(label: int) -> str | None:
    return None if label == UNLABELLED else CLASSES[label]


def _label(name: str) -> int:
    name = name.strip().lower()
    return CLASSES.index(name) if name in CLASSES else UNLABELLED


def _fault(read: Callable[[Item], object], item: Item) -> str | None:
    try:
        read(item)
    except MatseekError as error:
        return str(error)
    return None
