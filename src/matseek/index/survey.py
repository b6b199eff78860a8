"""Lay what a scan finds in a root beside what the index knows of it."""

import hashlib
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from matseek.index.names import fold, words_in
from matseek.index.results import Skipped
from matseek.index.roots import PlacedRoot
from matseek.index.schema import pack, unpack
from matseek.materials.scanning import Scan
from matseek.materials.texture_set import NormalConvention, TextureSet


class Known(NamedTuple):
    """A material in the index, less its bulky columns."""

    id: int
    root: int
    key: bytes
    anchor: bytes
    name: str
    stem: str
    signature: str
    digest: str
    model: str
    normal_override: NormalConvention | None
    embedded_override: NormalConvention | None
    held: bool

    def location(self, root: Path) -> Path:
        return root / unpack(self.anchor)


def select_known(connection: sqlite3.Connection, column: str, value: object) -> list[Known]:
    rows = connection.execute(f"SELECT {', '.join(Known._fields)} FROM materials WHERE {column} = ?", [value])
    return [Known(*row) for row in rows]


class Found:
    """A set on disk, and the material that it has been identified with, if any."""

    def __init__(self, root: PlacedRoot, texture_set: TextureSet, known: Known | None = None) -> None:
        self.root = root
        self.texture_set = texture_set
        self.key = pack(texture_set.key)
        self.stem = fold(texture_set.name)
        # Of all that the scan said, so that new tags or better grouping rules are noticed too.
        self.signature = hashlib.sha256(ascii(texture_set).encode()).hexdigest()[:32]
        self.known = known
        self.digest: str | None = None  # computed only where the signature cannot answer

    @property
    def anchor(self) -> str:
        return self.texture_set.maps["color"].path

    @property
    def location(self) -> Path:
        return self.root.path / self.anchor

    @property
    def touched(self) -> bool:
        return self.known is not None and self.known.signature != self.signature

    @property
    def moved(self) -> bool:
        return self.known is not None and (self.known.root, self.known.key) != (self.root.id, self.key)

    @property
    def intact(self) -> bool:
        """Whether its files hold what they did when the material was embedded."""
        if self.known is None:
            return False
        return self.digest == self.known.digest if self.digest else not self.touched

    def is_current(self, model: str) -> bool:
        known = self.known
        if known is None or not self.intact:
            return False
        return known.model == model and known.embedded_override == known.normal_override

    def store(self, connection: sqlite3.Connection, material: int, digest: str) -> None:
        """Record that a material, whose vector was made from files with that digest, is this set."""
        signature = self.signature if self.digest in (None, digest) else ""
        place = [self.root.id, self.key, pack(self.anchor), self.stem]
        connection.execute(
            "UPDATE materials SET root = ?, key = ?, anchor = ?, stem = ?,"
            " texture_set = ?, signature = ?, digest = ?, held = 0 WHERE id = ?",
            [*place, self.texture_set.to_json(), signature, digest, material],
        )
        # That update has reset its words to its tags.
        folders = " ".join(words_in(self.texture_set.folder))
        connection.execute(
            "UPDATE words SET tags = printf('%s %s', tags, ?) WHERE rowid = ?", [folders, material]
        )


@dataclass
class Survey:
    root: PlacedRoot
    found: list[Found]
    missing: dict[int, Known]  # by id
    hidden: set[int]  # those of the missing that lie where the scan could not look
    skipped: list[Skipped]
    empty: bool  # no set at all is there, not even of an inner root


def survey_root(
    connection: sqlite3.Connection, root: PlacedRoot, scan: Scan, all_roots: Iterable[PlacedRoot]
) -> Survey:
    """Pair sets with materials by key. Sets inside another root belong to that one."""
    inner = tuple(
        f"{other.path.relative_to(root.path).as_posix()}/"
        for other in all_roots
        if root.path in other.path.parents
    )
    unpaired = {known.key: known for known in select_known(connection, "root", root.id)}
    found = [
        Found(root, texture_set, unpaired.pop(pack(texture_set.key), None))
        for texture_set in sorted(scan.sets, key=lambda texture_set: texture_set.key)
        if not texture_set.maps["color"].path.startswith(inner)
    ]
    missing = {known.id: known for known in unpaired.values()}
    hidden = set()
    for material in missing if scan.unreadable else ():
        (stored,) = connection.execute(
            "SELECT texture_set FROM materials WHERE id = ?", [material]
        ).fetchone()
        if scan.may_hide(TextureSet.from_json(stored)):
            hidden.add(material)
    skipped = [
        Skipped(root.path / path, reason) for path, reason in scan.skipped if not path.startswith(inner)
    ]
    return Survey(root, found, missing, hidden, skipped, empty=not scan.sets)
