"""Questions to one index file, a library's or the catalogue's. None of them writes."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from matseek.index import names
from matseek.index.database import Database
from matseek.index.describing import describe
from matseek.index.ranking import VectorCache
from matseek.index.results import MaterialInfo, Root
from matseek.index.roots import RootMap, holds_files


class Index:
    def __init__(self, file: Path, mounts: Mapping[str, Path] | None = None) -> None:
        self.folder = file.parent
        self.database = Database(file)
        self.root_map = RootMap(self.folder, mounts or {})
        self._vectors = VectorCache()

    def nearest(self, query: np.ndarray, model: str, k: int) -> list[tuple[MaterialInfo, float]]:
        """The best `k` of the materials that `model` embedded, with their scores."""
        with self.database.reading() as connection:
            ranked = self._vectors.nearest(connection, model, query, k)
            rows = [
                (connection.execute("SELECT * FROM materials WHERE id = ?", [material]).fetchone(), score)
                for material, score in ranked
            ]
            roots = self.root_map.place(connection)
        return [(describe(row, roots, model), score) for row, score in rows]

    def can_rank(self, model: str) -> bool:
        with self.database.reading() as connection:
            return bool(connection.execute("SELECT 1 FROM materials WHERE model = ?", [model]).fetchone())

    def count_outdated(self, model: str) -> int:
        with self.database.reading() as connection:
            # Unlike `!=`, two ranges are looked up without a scan.
            query = "SELECT count(*) FROM materials WHERE model < ? OR model > ?"
            return connection.execute(query, [model, model]).fetchone()[0]

    def ranked_among(self, wanted: Iterable[str], model: str) -> set[str]:
        """Those of the names that a search of this index could return."""
        with self.database.reading() as connection:
            return {
                name for name in wanted if (row := names.find(connection, name)) and row["model"] == model
            }

    def materials(self, model: str) -> list[MaterialInfo]:
        with self.database.reading() as connection:
            rows = connection.execute("SELECT * FROM materials ORDER BY folded_name").fetchall()
            roots = self.root_map.place(connection)
        return [describe(row, roots, model) for row in rows]

    def info(self, name: str, model: str) -> MaterialInfo | None:
        with self.database.reading() as connection:
            row, roots = names.find(connection, name), self.root_map.place(connection)
        return describe(row, roots, model) if row else None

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
            return [
                Root(
                    root.path, root.recorded, sizes[root.id], not holds_files(connection, root.id, root.path)
                )
                for root in self.root_map.place(connection).values()
                if root.id in sizes
            ]
