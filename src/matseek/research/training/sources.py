"""Find the materials, meshes, lights and photos of a training run."""

import csv
import hashlib
from dataclasses import dataclass
from pathlib import Path

from matseek.errors import MatseekError
from matseek.materials.scanning import scan
from matseek.materials.texture_set import TextureSet
from matseek.research.evaluation.bench import family_of

CLASSES = (
    *("ceramic", "fabric", "ground", "leather", "metal", "other"),
    *("paper", "plant", "plastic", "rubber", "stone", "wood"),
)
UNLABELLED = -1


@dataclass(frozen=True)
class SourceMaterial:
    texture_set: TextureSet
    label: int  # a place in CLASSES, or UNLABELLED

    @property
    def family(self) -> str:
        return family_of(self.texture_set.name)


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
    material_root: Path
    materials: tuple[SourceMaterial, ...]
    meshes: tuple[Path, ...]
    lights: tuple[Path, ...]
    photos: tuple[SourcePhoto, ...]
    pictures: tuple[SourcePhoto, ...] = ()  # of everyday things, for the teacher alone

    def digest(self) -> str:
        """Tells one collection from another, wherever it is stored."""
        files = (*self.meshes, *self.lights, *(photo.path for photo in self.photos + self.pictures))
        listing = (
            [(material.texture_set.name, material.label) for material in self.materials],
            [(path.name, path.stat().st_size) for path in files],
            [photo.label for photo in self.photos],
        )
        return hashlib.sha256(repr(listing).encode()).hexdigest()[:16]


def find_sources(
    *,
    materials: Path,
    meshes: Path,
    lights: Path,
    photos: Path,
    labels: Path | None,
    pictures: Path | None = None,
) -> Sources:
    """A photo's class is its folder's name."""
    chosen = find_materials(materials, labels)
    return Sources(
        material_root=materials,
        materials=chosen,
        meshes=files_in(meshes, "mesh", ".glb", ".gltf", ".obj"),
        lights=files_in(lights, "light", ".hdr", ".exr"),
        photos=_photos_in(photos),
        pictures=_photos_in(pictures) if pictures else (),
    )


def _photos_in(folder: Path) -> tuple[SourcePhoto, ...]:
    paths = files_in(folder, "photo", ".jpg", ".jpeg", ".png", ".webp")
    return tuple(SourcePhoto(path, _label(path.parent.name)) for path in paths)


def find_materials(materials: Path, labels: Path | None) -> tuple[SourceMaterial, ...]:
    """With `labels`, only those that it marks `train`."""
    sets = sorted(scan(materials).sets, key=lambda texture_set: (texture_set.name, texture_set.key))
    classes = _training_classes(labels) if labels else {texture_set.name: "" for texture_set in sets}
    chosen = tuple(SourceMaterial(each, _label(classes[each.name])) for each in sets if each.name in classes)
    if not chosen:
        raise MatseekError(f"There is no material to train on in {materials}.")
    return chosen


def _training_classes(labels: Path) -> dict[str, str]:
    try:
        with labels.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader(file, restval="")
            if not {"id", "split", "class"} <= set(rows.fieldnames or ()):
                raise MatseekError(f"{labels} needs the comma-separated columns id, split and class.")
            return {
                row["id"].strip(): row["class"] for row in rows if row["split"].strip().lower() == "train"
            }
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise MatseekError(f"Cannot read the labels in {labels}: {error}") from error


def _label(name: str) -> int:
    name = name.strip().lower()
    return CLASSES.index(name) if name in CLASSES else UNLABELLED


def files_in(folder: Path, kind: str, *suffixes: str) -> tuple[Path, ...]:
    found = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in suffixes)
    if not found:
        raise MatseekError(f"There is no {kind} ({', '.join(suffixes)}) in {folder}.")
    return tuple(found)
