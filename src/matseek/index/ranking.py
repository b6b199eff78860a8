"""Exact search over an index's vectors."""

import json
import sqlite3
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.schema import VECTOR_TYPE

_ROWS_AT_A_TIME = 1024


@dataclass(frozen=True, eq=False)
class Candidates:
    """Materials that one model embedded. A query may use `vectors` only in `np.vecdot(vectors, ...)`."""

    connection: sqlite3.Connection
    ids: np.ndarray
    vectors: np.ndarray
    mentions: dict[str, np.ndarray] = field(default_factory=dict)  # so that one search looks each up once

    def mentioning(self, word: str, column: str, *, prefix: bool = False) -> np.ndarray:
        """Which have a word, in any of its forms, in their "name" or their "tags"."""
        phrase = '{}: "{}"'.format(column, word.replace('"', '""')) + "*" * prefix
        if phrase not in self.mentions:
            self.mentions[phrase] = select_ids(self.connection, "words WHERE words MATCH ?", [phrase])
        return np.isin(self.ids, self.mentions[phrase])


# A vector to multiply each material's by; or up to three as rows, of whose products the largest counts; or a
# function that scores all the materials, where minus infinity leaves one out.
Query = np.ndarray | Callable[[Candidates], np.ndarray]


def score(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    # Not `@`: BLAS would start threads that fight the model's, and round equal rows differently.
    return np.max([np.vecdot(vectors, row) for row in np.atleast_2d(query).astype(np.float32)], axis=0)


def score_all(candidates: Candidates, query: Query) -> np.ndarray:
    return query(candidates) if callable(query) else score(candidates.vectors, query)


def best(ids: np.ndarray, scores: np.ndarray, k: int) -> list[tuple[int, float]]:
    """Up to `k` ids with their scores, best first; of equal scores, the older material's."""
    cutoff = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    contenders = np.flatnonzero((scores >= cutoff) & (scores > -np.inf))
    chosen = contenders[np.lexsort((ids[contenders], -scores[contenders]))[:k]]
    return list(zip(ids[chosen].tolist(), scores[chosen].tolist(), strict=True))


class VectorCache:
    """The vectors of one model, read again only when the index has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version: tuple[bytes, str] | None = None
        self._ids = self._vectors = np.empty(0)

    def nearest(
        self, connection: sqlite3.Connection, model: str, query: Query, k: int, only: Filter = EVERYTHING
    ) -> list[tuple[int, float]]:
        candidates = self._current(connection, model)
        if not len(candidates.ids):
            return []
        scores = score_all(candidates, query)
        if only != EVERYTHING:
            scores[~np.isin(candidates.ids, ids_passing(connection, only))] = -np.inf
        return best(candidates.ids, scores, k)

    def _current(self, connection: sqlite3.Connection, model: str) -> Candidates:
        version = (revision(connection), model)
        with self._lock:
            if self._version != version:
                self._version, self._ids, self._vectors = None, np.empty(0), np.empty(0)  # frees them first
                self._ids = ids_of_model(connection, model)
                self._vectors = read_vectors(connection, self._ids)
                self._version = version
            return Candidates(connection, self._ids, self._vectors)


def revision(connection: sqlite3.Connection) -> bytes:
    return connection.execute("SELECT token FROM revision").fetchone()[0]


def select_ids(connection: sqlite3.Connection, source: str, parameters: Sequence = ()) -> np.ndarray:
    """Sorted, of the rows that follow FROM."""
    # One row of JSON comes out several times faster than a row for each id.
    (listed,) = connection.execute(f"SELECT json_group_array(rowid) FROM {source}", parameters).fetchone()
    return np.sort(np.fromstring(listed[1:-1], np.int64, sep=","))


def ids_of_model(connection: sqlite3.Connection, model: str) -> np.ndarray:
    return select_ids(connection, "materials WHERE model = ?", [model])


def ids_passing(connection: sqlite3.Connection, only: Filter) -> np.ndarray:
    condition, parameters = only.condition()
    return select_ids(connection, f"materials INDEXED BY materials_by_facets WHERE {condition}", parameters)


def read_vectors(connection: sqlite3.Connection, ids: np.ndarray) -> np.ndarray:
    """A row for each id, in their order."""
    vectors = np.empty((0, 0), np.float32)
    for start in range(0, len(ids), _ROWS_AT_A_TIME):
        block = ids[start : start + _ROWS_AT_A_TIME].tolist()
        rows = connection.execute(
            "SELECT vector FROM json_each(?) CROSS JOIN vectors ON vectors.id = value", [json.dumps(block)]
        )
        stored = np.frombuffer(b"".join([blob for (blob,) in rows]), VECTOR_TYPE).reshape(len(block), -1)
        if not start:
            vectors = np.empty((len(ids), stored.shape[1]), np.float32)
        vectors[start : start + len(block)] = stored
    return vectors
