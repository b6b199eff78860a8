"""From a model, and perhaps a photo, to the same model in library materials."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PIL import Image

from matseek.applying import drawing
from matseek.applying.assigning import Assignment, assign
from matseek.applying.dressing import dress
from matseek.applying.looks import Look, read_look
from matseek.applying.opening import blaming, open_model
from matseek.applying.parts import find_parts
from matseek.errors import MatseekError
from matseek.export.gltf_document import Document
from matseek.export.options import parse_resolution, parse_tint
from matseek.export.saving import check_free, safe_stem, save_files
from matseek.export.subject import load_subject
from matseek.index.filtering import Filter
from matseek.index.roots import absolute
from matseek.library import Library
from matseek.photos.opening import ImageSource
from matseek.progress import Progress, silent

_USUAL_PIXELS = 2048


@dataclass(frozen=True)
class Applied:
    assignments: tuple[Assignment, ...]
    path: Path | None = None
    picture: Path | None = None
    credits: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def apply_materials(
    library: Library,
    model: str | os.PathLike[str],
    photo: ImageSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    choices: Mapping[str, str] | None = None,
    source: str | None = None,
    resolution: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Applied:
    """Write the model in its new materials to the .glb or .gltf file `out`; without one, only choose.

    Args:
        choices: A part's number, name, present material or a pattern of those, to a material or "keep".
        source: Choose only from "library", "ambientcg" or "polyhaven".
        resolution: The most that textures have, and what is downloaded. Without it, 2k.
    """
    progress, path, only = progress or silent, absolute(model), Filter(source=source)
    pixels = _USUAL_PIXELS if resolution is None else 1024 * parse_resolution(resolution)
    document, sources = open_model(path)
    target = None if out is None else _checked_target(absolute(out), sources, overwrite)
    with blaming(path):
        parts = find_parts(document)
    if not parts:
        raise MatseekError(f"{path} has no surfaces in its scene.")
    look_of = _looks(document, path)
    assignments = assign(library, parts, choices or {}, look_of, photo, only, progress)
    notes = library.notices()
    if target is None:
        return Applied(assignments, notes=tuple(notes))

    view = drawing.overview(parts)
    before = drawing.draw_model(parts, look_of, view)
    credits: list[str] = []
    if not any(each.material for each in assignments):
        notes.append("No part was given a new material.")
    for name, tint in dict.fromkeys((each.material, each.tint) for each in assignments if each.material):
        info = library.with_files(name, resolution=resolution, progress=progress)
        color = parse_tint(tint) if tint else None
        subject = load_subject(info, library.texture_set(info.name), pixels=pixels, tint=color)
        wearing = [
            parts[each.number - 1] for each in assignments if (each.material, each.tint) == (name, tint)
        ]
        with blaming(path):
            dress(document, wearing, subject, safe_stem(target.stem), progress)
        credits += [subject.notice] if subject.credit else []
        notes += subject.notes
    after = drawing.draw_model(find_parts(document), look_of, view)
    _save(document, drawing.side_by_side(before, after), target, sources, overwrite)
    once = (tuple(dict.fromkeys(sentences)) for sentences in (credits, notes))
    return Applied(assignments, target, _picture_path(target), *once)


def _looks(document: Document, path: Path) -> drawing.LookOf:
    @lru_cache(maxsize=16)
    def look(material: int | None) -> Look:
        with blaming(path):
            return read_look(document, {} if material is None else document.tree["materials"][material])

    return lambda part: look(part.material)


def _picture_path(target: Path) -> Path:
    return target.with_name(f"{target.stem}_before_after.png")


def _checked_target(target: Path, sources: list[Path], overwrite: bool) -> Path:
    """Refuses before the slow work."""
    if target.suffix.lower() not in (".glb", ".gltf"):
        raise MatseekError(f"The model to write must be named .glb or .gltf, not {target}.")
    for path in (target, _picture_path(target)):
        check_free(path, overwrite=overwrite, originals=sources)
    return target


def _save(
    document: Document, picture: Image.Image, target: Path, sources: list[Path], overwrite: bool
) -> None:
    files = (
        {target.name: document.as_glb()}
        if target.suffix.lower() == ".glb"
        else document.as_files(target.name)
    )
    picture.save(encoded := io.BytesIO(), "PNG")
    files[_picture_path(target).name] = encoded.getvalue()
    save_files(target.parent, files, overwrite=overwrite, originals=sources)
