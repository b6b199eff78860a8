"""The JSON side-cars of Megascans, Poly Haven and ambientCG."""

import json
from collections.abc import Iterator
from typing import Any

from matseek.materials import rules
from matseek.materials.description import Description, Reference, size_in_metres
from matseek.materials.file_names import as_text


def read_vendor_json(data: bytes) -> list[Description]:
    """Any field may be absent or of another type, since not every JSON file is a side-car."""
    record = json.loads(data)
    if not isinstance(record, dict):
        return []
    semantic = record.get("semanticTags")
    title = record.get("name") or record.get("displayName") or record.get("title")
    title = title or (semantic.get("name") if isinstance(semantic, dict) else None)
    tags = [*_texts(record.get("tags")), *_texts(record.get("categories"))]
    size = _physical_size(record)
    references = list(_references(record))
    if not (tags or size or references):
        return []
    identifier = next(iter(_texts([record.get("id"), record.get("assetId")])), "")
    # The title comes first: a Megascans stem is an opaque id, and says nothing to a person.
    return [Description(identifier, references, tuple(dict.fromkeys(_texts([title]) + tags)), size)]


def _texts(value: object) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [as_text(item.strip()) for item in items if isinstance(item, str) and item.strip()]


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _physical_size(record: dict[str, Any]) -> tuple[float, float] | None:
    for item in _records(record.get("meta")):  # Megascans
        area = str(item.get("value")).replace(" ", "")
        if item.get("key") == "scanArea" and (size := rules.SIZE_IN_NAME.search(area)):
            return size_in_metres(size[1], size[2], size[3] or "m")
    match record.get("dimensions"):
        case [width, height, *_]:  # Poly Haven
            return size_in_metres(width, height, "mm")
        case {"width": width, "height": height}:  # ambientCG, version 3
            return size_in_metres(width, height, "cm")
    return size_in_metres(record.get("dimensionX"), record.get("dimensionY"), "cm")


def _references(record: dict[str, Any]) -> Iterator[Reference]:
    """Megascans lists each map in every resolution and format that it sells."""
    entries = _records(record.get("maps")) + _records(record.get("components"))
    kinds = [(rules.WORDS.get(str(entry.get("type")).lower(), rules.UNUSED), entry) for entry in entries]
    for kind, entry in sorted(kinds, key=lambda pair: pair[0].rank):
        for uri in _uris(entry):
            for role, channel in kind.roles.items():
                yield Reference(role, uri, channel, kind.gloss and role == "roughness")


def _uris(entry: dict[str, Any]) -> Iterator[str]:
    if isinstance(entry.get("uri"), str):
        yield entry["uri"]
    for key in ("uris", "resolutions", "formats"):
        for child in _records(entry.get(key)):
            yield from _uris(child)
