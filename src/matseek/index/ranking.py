"""Exact search over an index's vectors."""

import json
import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.schema import VECTOR_TYPE

_ROWS_AT_A_TIME = 1024


@dataclass(frozen=True, eq=False)
class Candidates:
    """The materials that one model embedded, oldest first."""

    connection: sqlite3.Connection
    ids: np.ndarray
    vectors: np.ndarray

    def passing(self, only: Filter) -> np.ndarray:
        condition, parameters = only.condition()
        return self._among(f"SELECT json_group_array(id) FROM materials WHERE {condition}", parameters)

    def mentioning(self, word: str, column: str, *, prefix: bool = False) -> np.ndarray:
        """Which have a word, in any of its forms, in their "name" or their "tags"."""
        phrase = '"{}"'.format(word.replace('"', '""')) + "*" * prefix
        return self._among(
            "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", [f"{column}: {phrase}"]
        )

    def _among(self, query: str, parameters: list) -> np.ndarray:
        # One row of JSON comes out several times faster than a row for each id.
        return np.isin(self.ids, json.loads(self.connection.execute(query, parameters).fetchone()[0]))


# A vector to multiply each material's by; or up to three as rows, of whose products the largest counts; or a
# function that scores all the materials, where minus infinity leaves one out.
Query = np.ndarray | Callable[[Candidates], np.ndarray]


def score(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    # Not `@`: BLAS would start threads that fight the model's, and round equal rows differently.
    return np.max([np.vecdot(vectors, row) for row in np.atleast_2d(query).astype(np.float32)], axis=0)


class VectorCache:
    """The vectors of one model, read again only when the index has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version: tuple[bytes, str] | None = None
        self._ids = self._vectors = np.empty(0)

    def nearest(
        self, connection: sqlite3.Connection, model: str, query: Query, k: int, only: Filter = EVERYTHING
    ) -> list[tuple[int, float]]:
        """Up to `k` ids with their scores, best first; of equal scores, the older material's."""
        candidates = self._current(connection, model)
        if not len(candidates.ids):
            return []
        scores = query(candidates) if callable(query) else score(candidates.vectors, query)
        if only != EVERYTHING:
            scores[~candidates.passing(only)] = -np.inf
        cutoff = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
        contenders = np.flatnonzero((scores >= cutoff) & (scores > -np.inf))
        best = contenders[np.argsort(-scores[contenders], kind="stable")[:k]]
        return list(zip(candidates.ids[best].tolist(), scores[best].tolist(), strict=True))

    def _current(self, connection: sqlite3.Connection, model: str) -> Candidates:
        version = (connection.execute("SELECT token FROM revision").fetchone()[0], model)
        with self._lock:
            if self._version != version:
                self._version, self._ids, self._vectors = None, np.empty(0), np.empty(0)  # frees them first
                self._ids, self._vectors = _load(connection, model)
                self._version = version
            return Candidates(connection, self._ids, self._vectors)


def _load(connection: sqlite3.Connection, model: str) -> tuple[np.ndarray, np.ndarray]:
    (count,) = connection.execute("SELECT count(*) FROM materials WHERE model = ?", [model]).fetchone()
    ids, vectors = np.empty(count, np.int64), np.empty((count, 0), np.float32)
    rows = connection.execute(
        "SELECT id, vector FROM materials JOIN vectors USING (id) WHERE model = ? ORDER BY id", [model]
    )
    for start in range(0, count, _ROWS_AT_A_TIME):
        block = slice(start, start + _ROWS_AT_A_TIME)
        ids[block], blobs = zip(*rows.fetchmany(_ROWS_AT_A_TIME), strict=True)
        stored = np.frombuffer(b"".join(blobs), VECTOR_TYPE).reshape(len(blobs), -1)
        if not start:
            vectors = np.empty((count, stored.shape[1]), np.float32)
        vectors[block] = stored
    return ids, vectors
