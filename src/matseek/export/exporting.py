"""One material of a library, as a self-contained folder in one format."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from matseek.errors import MatseekError
from matseek.export import presets
from matseek.export.gltf import plane_document
from matseek.export.materialx import materialx_files
from matseek.export.options import Size, SizeLike, parse_resolution, parse_size, parse_tint
from matseek.export.saving import save_files
from matseek.export.subject import RELIEF, Subject, licence_files, load_subject
from matseek.export.usd import usd_files
from matseek.index.results import MaterialInfo
from matseek.index.roots import absolute
from matseek.materials.texture_set import TextureSet
from matseek.progress import Progress

FORMATS = ("mtlx", "gltf", "glb", "usd", "unreal", "unity", "maps")

_IMAGES = {
    "mtlx": presets.materialx,
    "usd": presets.separate,
    "unreal": presets.unreal,
    "unity": presets.unity,
    "maps": presets.separate,
}
_DOCUMENTS = {"mtlx": materialx_files, "usd": usd_files}
_FILE_SUFFIXES = (".mtlx", ".gltf", ".glb", ".usd", ".usda")


@dataclass(frozen=True)
class Export:
    """What was written."""

    name: str
    format: str
    path: Path  # the file to open; for a set of textures, the JSON file that describes them
    files: tuple[Path, ...]
    maps: dict[str, Path]  # role to image; empty for glTF, whose document names them
    size: Size  # of one tile, in metres
    tiling: Size  # how often it repeats over the surface
    relief: float  # metres from black to white in the height map
    credit: dict[str, str]  # any of source, link, license and authors
    notes: tuple[str, ...]  # sentences that the user should read


@dataclass(frozen=True)
class Order:
    """What to write, checked before any download."""

    format: str
    folder: Path
    pixels: int | None
    surface: Size | None
    size: SizeLike | None  # a width alone gets its height from the maps
    tint: bytes | None


def parse_order(
    format: str,
    out: str | os.PathLike[str],
    *,
    resolution: str | None,
    surface: SizeLike | None,
    size: SizeLike | None,
    tint: str | None,
) -> Order:
    if (format := str(format).lower().lstrip(".")) not in FORMATS:
        raise MatseekError(f"The format must be one of {', '.join(FORMATS)}, not {format}.")
    if not os.fspath(out):
        raise MatseekError("The folder to export to has an empty name.")
    if (folder := absolute(out)).exists() and not folder.is_dir():
        raise MatseekError(f"{folder} is a file: name a folder to export to.")
    if folder.suffix.lower() in _FILE_SUFFIXES and not folder.exists():
        raise MatseekError(f"Name a folder to export to, not {folder.name}: files take the material's name.")
    if size is not None:
        parse_size(size, "size")
    return Order(
        format,
        folder,
        None if resolution is None else 1024 * parse_resolution(resolution),
        None if surface is None else parse_size(surface, "surface"),
        size,
        None if tint is None else parse_tint(tint),
    )


def export_material(
    info: MaterialInfo, stored: TextureSet, order: Order, overwrite: bool, progress: Progress
) -> Export:
    folder, format = order.folder, order.format
    subject = load_subject(info, stored, pixels=order.pixels, size=order.size, tint=order.tint)
    sources = (*stored.maps.values(), *stored.finer.values())
    homes = {(info.root / each.path).parent for each in sources if info.root and not each.member}
    if folder.exists() and any(home.exists() and folder.samefile(home) for home in homes):
        raise MatseekError(f"{folder} holds the material's own files: name another folder to export to.")

    covered = order.surface or subject.size
    files, images = _contents(subject, format, covered, progress)
    save_files(folder, files, overwrite=overwrite)
    paths = tuple(folder / file for file in files)
    return Export(
        subject.name,
        format,
        paths[0],
        paths,
        {role: folder / file for role, file in images.items()},
        subject.size,
        (covered[0] / subject.size[0], covered[1] / subject.size[1]),
        RELIEF * subject.size[0],
        subject.credit,
        subject.notes,
    )


def _contents(
    subject: Subject, format: str, surface: Size, progress: Progress
) -> tuple[dict[str, bytes], dict[str, str]]:
    """Each file's content, the main one first, and each role's file."""
    files: dict[str, bytes] = {}
    images: dict[str, str] = {}
    if format == "glb":
        files[f"{subject.stem}.glb"] = plane_document(subject, surface, progress).as_glb()
    elif format == "gltf":
        files = plane_document(subject, surface, progress).as_files(f"{subject.stem}.gltf")
    else:
        recipes = _IMAGES[format](subject.maps.roles)
        for word, picture in subject.pictures(recipes, progress).items():
            file = f"{'T_' if format == 'unreal' else ''}{subject.stem}_{word}.{picture.suffix}"
            files[file] = picture.data
            images |= {role: file for role in recipes[word].roles if role in subject.maps.roles}
        if format in _DOCUMENTS:
            files = _DOCUMENTS[format](subject, images, surface) | files
        else:
            files = {f"{subject.stem}.json": _side_car(subject, surface)} | files
    licences = {f"{subject.stem}_{name}": text for name, text in licence_files(subject.folder).items()}
    return files | licences, images


def _side_car(subject: Subject, surface: Size) -> bytes:
    """What images cannot say. Indexing reads its `dimensions`, which are millimetres, as Poly Haven's are."""
    record = {
        "id": subject.stem,
        **subject.credit,
        "dimensions": [round(1000 * side, 3) for side in subject.size],
        "tiling": [whole / tile for whole, tile in zip(surface, subject.size, strict=True)],
    }
    return json.dumps(record, indent=2).encode() + b"\n"
