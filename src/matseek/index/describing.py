"""Turn a row of the index into what a user is told about a material."""

import json
import sqlite3
from collections.abc import Mapping

from matseek.index.results import OWN_SOURCE, MaterialInfo
from matseek.index.roots import PlacedRoot, reachable
from matseek.materials.texture_set import MapSource, TextureSet

_CHANNELS = {"R": "red", "G": "green", "B": "blue", "A": "alpha"}


def describe(row: sqlite3.Row, roots: Mapping[int, PlacedRoot], model: str) -> MaterialInfo:
    name, material_class, outdated = row["name"], row["class"], row["model"] != model
    if row["listing"]:
        source, link, tags = (json.loads(row["listing"])[field] for field in ("source", "link", "tags"))
        return MaterialInfo(name, material_class, source, link, tuple(tags), outdated=outdated)

    root, texture_set = roots[row["root"]].path, TextureSet.from_json(row["texture_set"])
    reading, override = json.loads(row["reading"]), row["normal_override"]
    notes = [*texture_set.notes, *reading["notes"]]
    if override != row["embedded_override"]:
        notes.append("the change of normal convention takes effect when its files are next indexed")
    return MaterialInfo(
        name,
        material_class,
        OWN_SOURCE,
        None,
        texture_set.tags,
        root=root,
        folder=root / texture_set.folder,
        offline=not reachable(root / texture_set.maps["color"].path),
        outdated=outdated,
        maps=texture_set.paths(root),
        map_details={role: words for role, source in texture_set.maps.items() if (words := _details(source))},
        resolution=tuple(reading["resolution"]),
        physical_size=texture_set.physical_size,
        normal_convention=override or reading["normal_convention"],
        normal_origin="overridden" if override else reading["normal_origin"],
        notes=tuple(notes),
    )


def _details(source: MapSource) -> str:
    words = [
        source.channel and f"{_CHANNELS[source.channel]} channel",
        source.inverted and "inverted from gloss",
        source.color_space,
    ]
    return ", ".join(word for word in words if isinstance(word, str))
