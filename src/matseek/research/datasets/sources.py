"""Find what a data set is made from, by the rules of the product's training."""

from dataclasses import dataclass
from pathlib import Path

from matseek.research.settings import digest
from matseek.research.sources import SourceMaterial, files_in, find_materials


@dataclass(frozen=True)
class Folder:
    """Files that are named by their place under a root, so that the root may move."""

    root: Path
    files: tuple[Path, ...]

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix().encode(errors="replace").decode()

    def digest(self) -> str:
        return digest([(self.name(file), file.stat().st_size) for file in self.files])


@dataclass(frozen=True)
class SyntheticSources:
    material_root: Path
    materials: tuple[SourceMaterial, ...]
    meshes: Folder
    lights: Folder

    def digest(self) -> str:
        materials = [each.state for each in self.materials]
        return digest([materials, self.meshes.digest(), self.lights.digest()])


def find_synthetic_sources(
    materials: Path, meshes: Path, lights: Path, labels: Path | None = None
) -> SyntheticSources:
    """With `labels`, only the materials that it marks `train` are used."""
    # Absolute, as a cluster's workers have working directories of their own.
    materials, meshes, lights = materials.absolute(), meshes.absolute(), lights.absolute()
    chosen = find_materials(materials, labels)
    return SyntheticSources(
        materials,
        chosen,
        Folder(meshes, files_in(meshes, "mesh")),
        Folder(lights, files_in(lights, "light")),
    )


def find_photos(photos: Path) -> Folder:
    return Folder(photos.absolute(), files_in(photos.absolute(), "photo"))
