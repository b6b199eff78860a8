"""Add what `.mtlx` and JSON files say to the sets found by name, and the sets that only they define."""

import posixpath
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from matseek.materials import limits
from matseek.materials.archives import open_member
from matseek.materials.choosing import Draft
from matseek.materials.description import Description
from matseek.materials.file_names import as_text, fold, parse_name
from matseek.materials.files import File, Skipped
from matseek.materials.folder_names import Folder, without_generic_end
from matseek.materials.materialx import read_materialx
from matseek.materials.texture_set import MapSource
from matseek.materials.vendor_json import read_vendor_json


def apply_sidecars(
    root: Path, sidecars: list[File], images: list[File], homes: dict[Folder, Folder], drafts: list[Draft]
) -> tuple[list[Draft], list[Skipped]]:
    # Paths in a side-car are only looked up among the scanned images, so none can lead out of the root.
    by_path = {_lookup_key("/".join((*file.folder, file.name))): file for file in images}
    by_color: defaultdict[File, list[Draft]] = defaultdict(list)
    by_place: defaultdict[Folder, dict[str, list[Draft]]] = defaultdict(dict)  # then by folded stem
    for draft in drafts:
        by_place[without_generic_end(draft.home)].setdefault(fold(draft.stem), []).append(draft)
        for color in draft.colors if draft.named_by_word else ():
            by_color[color].append(draft)
    defined: dict[str, Draft] = {}
    claimed: set[File] = set()
    skipped = []
    for sidecar in sidecars:
        home = homes[sidecar.folder]
        nearby = by_place[without_generic_end(home)]
        if sidecar.suffix == "json" and not nearby:
            continue
        try:
            descriptions = _read(root, sidecar)
        except (OSError, ValueError, LookupError, ParseError, RecursionError) as error:
            skipped.append(Skipped(sidecar.shown, f"cannot read the side-car: {error}"))
            continue
        for description in descriptions:
            maps = _resolve(description, sidecar, by_path)
            if "color" not in maps:
                targets = _described(description, sidecar, nearby) if sidecar.suffix == "json" else []
            elif not (targets := by_color[maps["color"][0]]):
                name = as_text(description.name) or parse_name(sidecar.name).whole or as_text(sidecar.name)
                key = "/".join((*home, f"{name}//{sidecar.suffix}"))
                targets = [defined.setdefault(key, Draft(name, name, key, home))]
            for draft in targets:
                _complete(draft, description, maps, sidecar)
                claimed.update(
                    file for role, (file, _) in maps.items() if role != "color" or not draft.colors
                )
    kept = [draft for draft in drafts if draft.named_by_word or draft.files["color"] not in claimed]
    return kept + list(defined.values()), skipped


def _lookup_key(path: str) -> str:
    """Side-cars written on Windows have backslashes, and are careless of case."""
    return as_text(posixpath.normpath(path.replace("\\", "/"))).casefold()


def _read(root: Path, sidecar: File) -> list[Description]:
    if sidecar.size > limits.MAX_SIDECAR_BYTES:
        raise OSError(f"it is over the limit of {limits.MAX_SIDECAR_BYTES >> 20} MB")
    path = root / sidecar.path
    with open_member(path, sidecar.member) if sidecar.member else path.open("rb") as stream:
        data = stream.read(limits.MAX_SIDECAR_BYTES)
    return read_materialx(data) if sidecar.suffix == "mtlx" else read_vendor_json(data)


def _resolve(
    description: Description, sidecar: File, by_path: dict[str, File]
) -> dict[str, tuple[File, MapSource]]:
    """The first file that exists for each role. A path from another machine is tried beside the side-car."""
    maps = {}
    for role, path, channel, inverted, color_space in reversed(description.references):
        path = path.replace("<UDIM>", "1001").replace("\\", "/")
        keys = [_lookup_key("/".join((*sidecar.folder, end))) for end in (path, path.rpartition("/")[2])]
        if file := by_path.get(keys[0]) or by_path.get(keys[1]):
            maps[role] = file, MapSource(file.path, file.member, channel, inverted, None, color_space)
    return maps


def _described(description: Description, sidecar: File, nearby: dict[str, list[Draft]]) -> list[Draft]:
    """The only set there is, with its variants; or that which carries the side-car's id or name."""
    if len(nearby) == 1:
        return next(iter(nearby.values()))
    identifier = fold(description.name)
    if same := (identifier and nearby.get(identifier)) or nearby.get(fold(parse_name(sidecar.name).whole)):
        return same
    stems = [stem for stem in nearby if stem.endswith(f"_{identifier}")] if identifier else []
    return [draft for stem in stems for draft in nearby[stem]]


def _complete(
    draft: Draft, description: Description, maps: dict[str, tuple[File, MapSource]], sidecar: File
) -> None:
    for role, (file, source) in maps.items():
        if role not in draft.maps:
            draft.maps[role], draft.files[role] = source, file
        elif draft.files[role] == file and source.color_space:
            draft.maps[role] = replace(draft.maps[role], color_space=source.color_space)
    draft.tags = tuple(dict.fromkeys(draft.tags + description.tags))
    draft.physical_size = description.physical_size or draft.physical_size
    draft.notes.append(f"described by {as_text(sidecar.name)}")
