"""Keep a large library's cells in its index file. A small library has none of these tables.

The cells are derived from `vectors` and written in one transaction, so they share its safety. They are never
edited: triggers list what has changed since, and when that is a lot, they are made anew.
"""

import io
import sqlite3
import sys
import zipfile
import zlib
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from matseek.index.database import Database
from matseek.index.ranking import ids_of_model, read_vectors

if TYPE_CHECKING:
    from matseek.index.cells import Layout
    from matseek.progress import Progress

LARGE = 20_000  # materials
MOST_CHANGES = 2_000
_STAGE = "Arranging for fast search"

_TABLES = {
    "cell_layout": "token BLOB NOT NULL, model TEXT NOT NULL, arrays BLOB NOT NULL",
    "cells": "id INTEGER PRIMARY KEY, contents BLOB NOT NULL",
    "changed": "id INTEGER PRIMARY KEY",
}
_TRIGGERS = {
    "changed_by_insertion": ("INSERT ON vectors", "new"),
    "changed_by_update": ("UPDATE ON vectors", "new"),
    "changed_by_deletion": ("DELETE ON vectors", "old"),
    "changed_by_model": ("UPDATE OF model ON materials", "new"),
}


class DamagedCellsError(Exception):
    """What is stored is not what was written. Searches are exact until the next index run mends it."""


def faiss_would_abort() -> bool:
    """On macOS, FAISS and PyTorch each bring an OpenMP runtime, and the second to start ends the process."""
    return sys.platform == "darwin" and "torch" in sys.modules


def filed(connection: sqlite3.Connection) -> sqlite3.Row | None:
    """The `token` of the cells, which each making draws anew, and their `model`."""
    if not connection.execute("SELECT 1 FROM sqlite_schema WHERE name = 'cell_layout'").fetchone():
        return None
    return connection.execute("SELECT token, model FROM cell_layout").fetchone()


def read_layout(connection: sqlite3.Connection) -> tuple["Layout", np.ndarray]:
    """With each cell's checksum."""
    from matseek.index.cells import Layout

    (stored,) = connection.execute("SELECT arrays FROM cell_layout").fetchone()
    try:
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            # Each is read whole, since only then does the archive verify it.
            arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name))) for name in archive.namelist()}
        checksums = arrays.pop("checksums")
        return Layout(**arrays), checksums
    except Exception as error:  # zipfile has some ten ways to refuse a damaged archive
        raise DamagedCellsError from error


def read_cell(connection: sqlite3.Connection, checksums: np.ndarray, cell: int) -> bytes:
    row = connection.execute("SELECT contents FROM cells WHERE id = ?", [cell]).fetchone()
    if not row or zlib.crc32(row[0]) != checksums[cell]:
        raise DamagedCellsError
    return row[0]


def refile(database: Database, model: str | None, progress: "Progress") -> None:
    """Make, renew or drop the cells as needed, for `model` or else the one they have. Needs the lock."""
    if faiss_would_abort():
        return
    with database.reading() as connection:
        old = filed(connection)
        ids = ids_of_model(connection, model) if model else np.empty(0)
        if old and len(ids) < LARGE:  # a few sets of another model must not cost the rest their cells
            model = old["model"]
            ids = ids_of_model(connection, old["model"])
        if len(ids) < LARGE:
            made = None
        elif old and old["model"] == model and _still_good(connection):
            return
        else:
            from matseek.index.cells import sort_into_cells

            progress(_STAGE, 0, len(ids))
            read = partial(read_vectors, connection)
            made = sort_into_cells(ids, read, lambda done: progress(_STAGE, done, len(ids)))
    if old or made:
        with database.writing() as connection:
            if old:
                connection.execute("DELETE FROM cell_layout")  # dropping alone would not count as a change
            _drop(connection)
            if made and model:
                _store(connection, model, *made)


def _still_good(connection: sqlite3.Connection) -> bool:
    if connection.execute("SELECT count(*) FROM changed").fetchone()[0] <= MOST_CHANGES:
        with suppress(DamagedCellsError):
            _, checksums = read_layout(connection)
            for cell in range(len(checksums)):
                read_cell(connection, checksums, cell)
            return True
    return False


def _drop(connection: sqlite3.Connection) -> None:
    for kind, names in (("TRIGGER", _TRIGGERS), ("TABLE", _TABLES)):
        for name in names:
            connection.execute(f"DROP {kind} IF EXISTS {name}")


def _store(connection: sqlite3.Connection, model: str, layout: "Layout", cells: list[bytes]) -> None:
    for name, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE {name} ({columns})")
    for name, (event, row) in _TRIGGERS.items():
        note = f"INSERT INTO changed VALUES ({row}.id) ON CONFLICT DO NOTHING"
        connection.execute(f"CREATE TRIGGER {name} AFTER {event} BEGIN {note}; END")
    arrays = io.BytesIO()
    np.savez(arrays, checksums=np.array([zlib.crc32(cell) for cell in cells], np.uint32), **vars(layout))
    connection.execute("INSERT INTO cell_layout VALUES (randomblob(16), ?, ?)", [model, arrays.getvalue()])
    connection.executemany("INSERT INTO cells VALUES (?, ?)", enumerate(cells))
