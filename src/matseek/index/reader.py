"""Questions to one index file, a library's or the catalogue's. None of them writes."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from matseek.index import names
from matseek.index.database import Database
from matseek.index.describing import describe
from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.ranking import Query, VectorCache
from matseek.index.results import Match, MaterialInfo, Root
from matseek.index.roots import RootMap, absolute, holds_files, reachable
from matseek.index.schema import VECTOR_TYPE
from matseek.index.shortlisting import Shortlister
from matseek.materials.texture_set import TextureSet

DOWNLOADS = "downloads"  # the root in a library's own folder

_LISTED = "folded_name IN (SELECT value FROM json_each(?))"


class Index:
    def __init__(self, file: Path, mounts: Mapping[str, Path] | None = None) -> None:
        self.folder = file.parent
        self.database = Database(file)
        self.root_map = RootMap(self.folder, mounts or {})
        self._shortlister, self._vectors = Shortlister(), VectorCache()

    def downloads(self) -> Path:
        """The root that downloads go to, wherever a link leads."""
        return absolute(self.folder / DOWNLOADS)

    def nearest(
        self, query: Query, model: str, k: int, only: Filter = EVERYTHING
    ) -> list[tuple[MaterialInfo, float]]:
        """The best `k` of the materials that `model` embedded, with their scores."""
        with self.database.reading() as connection:
            ranked = self.rank(connection, model, query, k, only)
            rows = [
                (connection.execute("SELECT * FROM materials WHERE id = ?", [material]).fetchone(), score)
                for material, score in ranked
            ]
            roots = self.root_map.place(connection)
        return [(describe(row, roots, model), score) for row, score in rows]

    def rank(
        self, connection: sqlite3.Connection, model: str, query: Query, k: int, only: Filter = EVERYTHING
    ) -> list[tuple[int, float]]:
        """As `nearest`, with ids."""
        ranked = self._shortlister.nearest(connection, model, query, k, only)
        if ranked is None:
            return self._vectors.nearest(connection, model, query, k, only)
        self._vectors = VectorCache()  # frees what exact searches held while the library grew
        return ranked

    def can_rank(self, model: str) -> bool:
        with self.database.reading() as connection:
            return bool(connection.execute("SELECT 1 FROM materials WHERE model = ?", [model]).fetchone())

    def count_outdated(self, model: str) -> int:
        with self.database.reading() as connection:
            # Unlike `!=`, two ranges are looked up without a scan.
            query = "SELECT count(*) FROM materials WHERE model < ? OR model > ?"
            return connection.execute(query, [model, model]).fetchone()[0]

    def replaces(self, folded_names: Sequence[str], only: Filter, model: str | None) -> set[str]:
        """Those of a catalogue's names that are here; given a model, those that it embedded.

        A download that fails the filter leaves its entry be: it is still the vendor's, in any resolution.
        """
        condition, parameters = only.condition()
        with self.database.reading() as connection:
            query = f"SELECT folded_name, model, root, {condition} FROM materials WHERE {_LISTED}"
            rows = connection.execute(query, [*parameters, json.dumps(folded_names)]).fetchall()
            roots = {} if only == EVERYTHING else self.root_map.place(connection)
        home = self.downloads() if roots else None
        downloads = {root.id for root in roots.values() if root.path == home}
        return {
            name
            for name, embedder, root, passes in rows
            if model in (None, embedder) and (passes or root not in downloads)
        }

    def repeats(self, materials: Sequence[MaterialInfo | Match]) -> set[str]:
        """The folded names of those that have an earlier or an online twin, in name and contents."""
        if not any("@" in info.name for info in materials):  # as one of two namesakes has
            return set()
        folded = [names.fold(info.name) for info in sorted(materials, key=lambda info: info.offline)]
        with self.database.reading() as connection:
            query = f"SELECT folded_name, stem, digest, normal_override FROM materials WHERE {_LISTED}"
            marks = {name: tuple(mark) for name, *mark in connection.execute(query, [json.dumps(folded)])}
        return set(folded) - set({marks.get(name): name for name in reversed(folded)}.values())

    def folded_names(self, only: Filter, offset: int = 0, limit: int = -1) -> tuple[int, list[str]]:
        """How many materials pass a filter, and a run of their names, in order."""
        condition, parameters = only.condition()
        passing = f"FROM materials INDEXED BY materials_by_facets WHERE {condition}"
        with self.database.reading() as connection:
            (count,) = connection.execute(f"SELECT count(*) {passing}", parameters).fetchone()
            run = [*parameters, min(limit, count), min(offset, count)]
            rows = connection.execute(f"SELECT folded_name {passing} ORDER BY 1 LIMIT ? OFFSET ?", run)
            return count, [name for (name,) in rows]

    def named(self, folded_names: Sequence[str], model: str) -> dict[str, MaterialInfo]:
        with self.database.reading() as connection:
            query = f"SELECT * FROM materials WHERE {_LISTED}"
            rows = connection.execute(query, [json.dumps(folded_names)]).fetchall()
            roots = self.root_map.place(connection)
        return {row["folded_name"]: describe(row, roots, model) for row in rows}

    def vector(self, name: str, model: str) -> np.ndarray | None:
        with self.database.reading() as connection:
            query = "SELECT vector FROM materials JOIN vectors USING (id) WHERE folded_name = ? AND model = ?"
            row = connection.execute(query, [names.fold(name), model]).fetchone()
        return np.frombuffer(row["vector"], VECTOR_TYPE).astype(np.float32) if row else None

    def materials(self, model: str, only: Filter = EVERYTHING) -> list[MaterialInfo]:
        condition, parameters = only.condition()
        with self.database.reading() as connection:
            query = f"SELECT * FROM materials WHERE {condition} ORDER BY folded_name"
            rows = connection.execute(query, parameters).fetchall()
            roots = self.root_map.place(connection)
        return [describe(row, roots, model) for row in rows]

    def info(self, name: str, model: str) -> MaterialInfo | None:
        with self.database.reading() as connection:
            row, roots = names.find(connection, name), self.root_map.place(connection)
        return describe(row, roots, model) if row else None

    def texture_set(self, name: str) -> TextureSet | None:
        with self.database.reading() as connection:
            row = names.find(connection, name)
        return TextureSet.from_json(row["texture_set"]) if row and row["texture_set"] else None

    def namesakes(self, name: str) -> list[str]:
        with self.database.reading() as connection:
            return names.namesakes(connection, name)

    def thumbnail(self, name: str) -> bytes | None:
        with self.database.reading() as connection:
            query = "SELECT webp FROM materials JOIN thumbnails USING (id) WHERE folded_name = ?"
            row = connection.execute(query, [names.fold(name)]).fetchone()
        return row["webp"] if row else None

    def roots(self) -> list[Root]:
        with self.database.reading() as connection:
            sizes = dict(connection.execute("SELECT root, count(*) FROM materials GROUP BY root").fetchall())
            roots = []
            for root in self.root_map.place(connection).values():
                size = sizes.get(root.id, 0)
                online = holds_files(connection, root.id, root.path) if size else reachable(root.path)
                roots.append(Root(root.path, root.recorded, size, not online))
        return roots
