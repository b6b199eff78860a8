"""A benchmark folder: its materials, and its sets of queries with their right answers."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from matseek.errors import MatseekError

Change = Literal["half-size", "double-size", "darker", "brighter", "turned", "shifted-mask"]


@dataclass(frozen=True)
class Entry:
    """A material to be ranked. The search never sees its id or class."""

    id: str
    folder: Path
    material_class: str | None
    split: str | None = None
    category: str | None = None  # its vendor's, which is finer than its class


@dataclass(frozen=True)
class Query:
    image: Path
    mask: Path | None
    material: str | None  # the id of the right answer
    material_class: str | None


@dataclass(frozen=True)
class QuerySet:
    name: str
    queries: list[Query]
    own_entries: list[Entry]  # ranked for this set alone


@dataclass(frozen=True)
class Bench:
    entries: list[Entry]
    sets: list[QuerySet]


def read_bench(folder: Path, names: Sequence[str] | None = None, *, categories: Path | None = None) -> Bench:
    """The benchmark with the named sets, or with all. `categories` is a CSV file with `id` and `category`."""
    folder = folder.resolve()
    rows = _read_rows(categories, ("id", "category")) if categories else []
    category_of = {row["id"]: row["category"].strip().lower() for row in rows}
    entries = [
        Entry(
            row["id"],
            folder.parent / row["folder"],
            row.get("class") or None,
            (row.get("split") or "").strip().lower() or None,
            category_of.get(row["id"]),
        )
        for row in _read_rows(folder / "materials.csv", ("id", "folder"))
    ]
    present = sorted(path.parent.name for path in folder.glob("*/queries.csv"))
    if not present:
        raise MatseekError(f"No folder in {folder} has a queries.csv.")
    for name in names or ():
        if name not in present:
            raise MatseekError(f"The benchmark has no set {name}. It has: {', '.join(present)}.")
    return Bench(entries, [_read_set(folder / name, entries) for name in dict.fromkeys(names or present)])


def family_of(name: str) -> str:
    """Shared by near-duplicates such as Metal055A and Metal055B, or rust_01 and rust_02."""
    return re.sub(r"(?<=\d)[A-Z]$|_\d+$", "", name)


def _read_set(folder: Path, shared: list[Entry]) -> QuerySet:
    own = [Entry(path.name, path, None) for path in sorted(folder.glob("library/*")) if path.is_dir()]
    classes = {entry.id: entry.material_class for entry in shared + own}
    queries = []
    for row in _read_rows(folder / "queries.csv", ("image",)):
        material = row.get("material") or None
        if material and material not in classes:
            raise MatseekError(
                f"{folder / 'queries.csv'} expects {material}, which is not among the materials."
            )
        mask = folder / row["mask"] if row.get("mask") else None
        material_class = row.get("class") or (classes[material] if material else None)
        queries.append(Query(folder / row["image"], mask, material, material_class))
    return QuerySet(folder.name, queries, own)


def _read_rows(path: Path, required: Sequence[str]) -> list[dict[str, str]]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise MatseekError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    if not rows or not all(row.get(column) for row in rows for column in required):
        raise MatseekError(f"{path} must have rows, each with: {', '.join(required)}.")
    return rows
