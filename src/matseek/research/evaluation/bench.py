"""A benchmark folder: its materials, and its sets of queries with their right answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from matseek.errors import MatseekError
from matseek.research.tables import read_by_id, read_table

Change = Literal["half-size", "double-size", "darker", "brighter", "turned", "shifted-mask"]


@dataclass(frozen=True)
class Entry:
    """A material to be ranked. The search never sees its id or class."""

    id: str
    path: Path  # its folder, or its colour map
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
    roots: list[Path]  # the folders to index


def read_bench(folder: Path, names: Sequence[str] | None = None, *, categories: Path | None = None) -> Bench:
    """The benchmark with the named sets, or with all. `categories` is a CSV file with `id` and `category`."""
    folder = folder.resolve()
    category_of = read_by_id(categories, ("category",)) if categories else {}
    entries = [
        Entry(
            name,
            _path(folder.parent, row["folder"]),
            row["class"] or None,
            row["split"] or None,
            category_of[name]["category"].lower() if name in category_of else None,
        )
        for name, row in read_by_id(folder / "materials.csv", ("folder",), ("class", "split")).items()
    ]
    present = set_names(folder)
    if not present:
        raise MatseekError(f"No folder in {folder} has a queries.csv.")
    for name in names or ():
        if name not in present:
            raise MatseekError(f"The benchmark has no set {name}. It has: {', '.join(present)}.")
    sets = [_read_set(folder / name, entries) for name in dict.fromkeys(names or present)]
    return Bench(entries, sets, roots_of(entries))


def set_names(folder: Path) -> list[str]:
    return sorted(path.parent.name for path in folder.glob("*/queries.csv"))


def roots_of(entries: list[Entry]) -> list[Path]:
    return sorted({entry.path.parent for entry in entries})


def _path(folder: Path, cell: str) -> Path:
    """A table that was written on Windows may have backslashes."""
    return folder / cell.replace("\\", "/")


def _read_set(folder: Path, shared: list[Entry]) -> QuerySet:
    own = [Entry(path.name, path, None) for path in sorted(folder.glob("library/*")) if path.is_dir()]
    classes = {entry.id: entry.material_class for entry in shared + own}
    queries = []
    for row in read_table(folder / "queries.csv", ("image",), ("mask", "material", "class")):
        material = row["material"] or None
        if material and material not in classes:
            raise MatseekError(
                f"{folder / 'queries.csv'} expects {material}, which is not among the materials."
            )
        mask = _path(folder, row["mask"]) if row["mask"] else None
        material_class = row["class"].lower() or (classes[material] if material else None)
        queries.append(Query(_path(folder, row["image"]), mask, material, material_class))
    return QuerySet(folder.name, queries, own)
