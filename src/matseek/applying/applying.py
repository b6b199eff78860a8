"""From a model, and perhaps a photo, to the same model in library materials."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from PIL import Image

from matseek.applying import drawing, matching
from matseek.applying.dressing import dress
from matseek.applying.looks import Look, read_look
from matseek.applying.mapping import metres_covered
from matseek.applying.opening import blaming, open_model
from matseek.applying.parts import Part, find_parts
from matseek.errors import MatseekError
from matseek.export.gltf_document import Document
from matseek.export.options import parse_resolution
from matseek.export.saving import check_free, safe_stem, save_files
from matseek.export.subject import load_subject
from matseek.index.filtering import Filter
from matseek.index.names import fold
from matseek.index.roots import absolute
from matseek.library import Library
from matseek.photos.opening import ImageSource
from matseek.progress import Progress, silent
from matseek.verdict import is_good

KEEP = "keep"
_USUAL_PIXELS = 2048


@dataclass(frozen=True)
class Assignment:
    number: int
    part: str
    present: str  # the name of the material that it had
    material: str | None  # None where the part is left as it is
    basis: str  # why, in words
    box_projected: bool = False
    confidence: float | None = None
    good_match: bool | None = None  # None, like the confidence, where no search chose the material
    alternatives: tuple[str, ...] = ()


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
    chosen = {part: name for key, name in (choices or {}).items() for part in _select(parts, str(key))}
    chosen = {part: KEEP if fold(name) == KEEP else library.info(name).name for part, name in chosen.items()}
    look_of = _looks(document, path)
    assignments = _assign(library, parts, chosen, look_of, photo, only, progress)
    notes = library.notices()
    if target is None:
        return Applied(assignments, notes=tuple(notes))

    view = drawing.overview(parts)
    before = drawing.draw_model(parts, look_of, view)
    credits: list[str] = []
    if not any(each.material for each in assignments):
        notes.append("No part was given a new material.")
    for name in dict.fromkeys(each.material for each in assignments if each.material):
        info = library.with_files(name, resolution=resolution, progress=progress)
        subject = load_subject(info, library.texture_set(info.name), pixels=pixels)
        wearing = [parts[each.number - 1] for each in assignments if each.material == name]
        with blaming(path):
            dress(document, wearing, subject, safe_stem(target.stem), progress)
        credits += [subject.notice] if subject.credit else []
        notes += subject.notes
    after = drawing.draw_model(find_parts(document), look_of, view)
    _save(document, drawing.side_by_side(before, after), target, sources, overwrite)
    return Applied(assignments, target, _picture_path(target), tuple(credits), tuple(notes))


def _looks(document: Document, path: Path) -> drawing.LookOf:
    @lru_cache(maxsize=16)
    def look(material: int | None) -> Look:
        with blaming(path):
            return read_look(document, {} if material is None else document.tree["materials"][material])

    return lambda part: look(part.material)


def _select(parts: Sequence[Part], key: str) -> list[Part]:
    if key.isdecimal() and 1 <= int(key) <= len(parts):
        return [parts[int(key) - 1]]
    wanted = fold(key).replace("[", "[[]")
    found = [
        part
        for part in parts
        if any(fnmatchcase(fold(str(name)), wanted) for name in (*part.names, part.look.get("name", "")))
    ]
    if not found:
        listed = ", ".join(f"{number} {part.names[0]}" for number, part in enumerate(parts[:12], 1))
        raise MatseekError(f'The model has no part "{key}". It has {listed}{", ..." if parts[12:] else "."}')
    return found


def _assign(
    library: Library,
    parts: Sequence[Part],
    chosen: Mapping[Part, str],
    look_of: drawing.LookOf,
    photo: ImageSource | None,
    only: Filter,
    progress: Progress,
) -> tuple[Assignment, ...]:
    """Parts that share a material are matched as one. So are chosen ones, lest a choice move the others."""
    groups: dict[object, list[Part]] = {}
    for part in (part for part in parts if not look_of(part).is_see_through):
        groups.setdefault(part if part.material is None else part.material, []).append(part)
    found: dict[Part, matching.Surface] = {}
    if any(part not in chosen for group in groups.values() for part in group):
        library.check_search()
        seen = None if photo is None else matching.photo_surfaces(library, photo, only)
        total, surfaces = sum(part.area for part in parts), []
        meanings = matching.class_words(parts, library.classes)
        for done, group in enumerate(groups.values()):
            progress("Matching", done, len(groups))
            share = sum(part.area for part in group) / total
            surfaces.append(matching.model_surface(library, group, look_of(group[0]), share, meanings, only))
        surfaces = matching.pair(surfaces, seen) if seen else surfaces
        found = {part: each for group, each in zip(groups.values(), surfaces, strict=True) for part in group}
    return tuple(
        _assignment(number, part, chosen.get(part), found.get(part)) for number, part in enumerate(parts, 1)
    )


def _assignment(number: int, part: Part, choice: str | None, found: matching.Surface | None) -> Assignment:
    kept = Assignment(number, part.names[0], str(part.look.get("name", "")), None, "your choice")
    if choice == KEEP:
        return kept
    changed = replace(kept, material=choice, box_projected=not all(map(metres_covered, part.pieces)))
    if choice:
        return changed
    if not found:
        return replace(kept, basis="see-through")
    best, *others = found.matches
    names = tuple(match.name for match in others)
    return replace(
        changed,
        material=best.name,
        basis=found.basis,
        confidence=best.confidence,
        good_match=is_good(best.confidence),
        alternatives=names,
    )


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
