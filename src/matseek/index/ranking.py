"""Exact nearest-neighbour search over an index's vectors."""

import sqlite3
import threading

import numpy as np

from matseek.index.schema import VECTOR_TYPE

_ROWS_AT_A_TIME = 1024


class VectorCache:
    """The vectors of one model, read again only when the index has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version: tuple[bytes, str] | None = None
        self._ids = self._vectors = np.empty(0)

    def nearest(
        self, connection: sqlite3.Connection, model: str, query: np.ndarray, k: int
    ) -> list[tuple[int, float]]:
        """Up to `k` ids with their scores, best first; of equal scores, the older material's."""
        version = (connection.execute("SELECT token FROM revision").fetchone()[0], model)
        with self._lock:
            if self._version != version:
                self._version, self._ids, self._vectors = None, np.empty(0), np.empty(0)  # frees them first
                self._ids, self._vectors = _load(connection, model, len(query))
                self._version = version
            ids, vectors = self._ids, self._vectors
        # Not `@`: BLAS would start threads that fight the model's, and round equal rows differently.
        scores = np.vecdot(vectors, query.astype(np.float32))
        cutoff = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
        contenders = np.flatnonzero(scores >= cutoff)
        best = contenders[np.argsort(-scores[contenders], kind="stable")[:k]]
        return list(zip(ids[best].tolist(), scores[best].tolist(), strict=True))


def _load(connection: sqlite3.Connection, model: str, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    (count,) = connection.execute("SELECT count(*) FROM materials WHERE model = ?", [model]).fetchone()
    ids, vectors = np.empty(count, np.int64), np.empty((count, dimensions), np.float32)
    rows = connection.execute(
        "SELECT id, vector FROM materials JOIN vectors USING (id) WHERE model = ? ORDER BY id", [model]
    )
    for start in range(0, count, _ROWS_AT_A_TIME):
        block = slice(start, start + _ROWS_AT_A_TIME)
        ids[block], blobs = zip(*rows.fetchmany(_ROWS_AT_A_TIME), strict=True)
        vectors[block] = np.frombuffer(b"".join(blobs), VECTOR_TYPE).reshape(-1, dimensions)
    return ids, vectors
