"""Build the catalogue from a folder of downloaded materials."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from matseek.catalogue import listed
from matseek.catalogue.listing import insert_listed
from matseek.encoder import MATERIAL_ROLES, MATERIAL_SIDE, Encoder
from matseek.errors import MatseekError
from matseek.index.database import Database
from matseek.index.embedding import Embedding, embed
from matseek.index.names import fold
from matseek.index.results import OWN_SOURCE
from matseek.materials.reading import read_material
from matseek.materials.scanning import scan
from matseek.progress import Progress, silent
from matseek.research.catalogue.finish import guess_finish
from matseek.research.tables import read_by_id, read_table
from matseek.workers.pool import map_in_order

# Materials of any other source are left out: only these two have a confirmed licence and a page to link to.
_VENDORS = {
    "ambientcg": ("ambientCG", "https://ambientcg.com/a/"),
    "polyhaven": ("Poly Haven", "https://polyhaven.com/a/"),
}


@dataclass(frozen=True)
class _Entry:
    name: str
    vendor: str
    material_class: str
    category: str
    tags: tuple[str, ...]


def build_catalogue(
    materials: Path, classes: Path, out: Path, *, model: Path | None = None, progress: Progress | None = None
) -> int:
    """Write the catalogue to `out`, whole or not at all, and return its number of materials.

    `materials` holds a folder `SOURCE/ID` for each row of its `manifest.csv` (id, source, category, tags).
    `classes` is a CSV file with the columns id and class.
    """
    if OWN_SOURCE in listed(out).values():  # which also refuses a file that is no index at all
        raise MatseekError(f"{out} is a library's index, and not a catalogue to replace.")
    entries = _read_entries(materials / "manifest.csv", classes)
    embed_entry = partial(_embed_entry, Encoder(model, threads=1), materials)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        draft = Database(Path(scratch, out.name))
        with draft.writing() as connection:
            embeddings = map_in_order(embed_entry, entries, "Embedding", progress or silent)
            for entry, embedding in zip(entries, embeddings, strict=True):
                source, pages = _VENDORS[entry.vendor]
                link = pages + entry.name
                insert_listed(connection, entry.name, embedding, source=source, link=link, tags=entry.tags)
        with closing(sqlite3.connect(draft.path)) as connection:
            connection.execute("VACUUM")
        # Copied out first: on Windows, a file keeps the temporary folder's owner-only access.
        Path(shutil.copyfile(draft.path, out.with_suffix(".partial"))).replace(out)
    return len(entries)


def _read_entries(manifest: Path, classes: Path) -> list[_Entry]:
    class_of = {name: row["class"] for name, row in read_by_id(classes, ("class",)).items()}
    entries: dict[str, _Entry] = {}
    for row in read_table(manifest, ("id", "source", "category", "tags")):
        name = row["id"]
        if row["source"] not in _VENDORS:
            continue
        if name not in class_of:
            raise MatseekError(f"{classes} gives no class for {name}.")
        if fold(name) in entries:
            raise MatseekError(f"{manifest} lists {name} twice.")
        tags = tuple(dict.fromkeys(filter(None, row["tags"].split(";"))))
        entries[fold(name)] = _Entry(name, row["source"], class_of[name], row["category"], tags)
    if not entries:
        raise MatseekError(f"{manifest} lists no material of {' or '.join(_VENDORS)}.")
    return list(entries.values())


def _embed_entry(encoder: Encoder, materials: Path, entry: _Entry) -> Embedding:
    folder = materials / entry.vendor / entry.name
    sets = scan(folder).sets
    if len(sets) != 1:
        raise MatseekError(f"{folder} holds {len(sets)} texture sets, not one.")
    reading = read_material(folder, sets[0], max_side=MATERIAL_SIDE, roles=MATERIAL_ROLES)
    material = guess_finish(reading.material, entry.material_class, entry.category, entry.tags)
    return replace(embed(encoder, replace(reading, material=material)), material_class=entry.material_class)
