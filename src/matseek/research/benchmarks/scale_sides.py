"""Each side of the test of scale, in a process of its own: from a query to the places of its ten best."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from matseek.index.reader import Index

K = 10


class Answers(NamedTuple):
    places: np.ndarray  # queries x K
    seconds: float  # of one thread, for a query on average
    megabytes: float  # resident afterwards


def ours(file: Path, model: str, queries: np.ndarray) -> Answers:
    """With a transaction for each query, as in any search."""
    index = _index(file)

    def search(rows: np.ndarray) -> list[int]:
        with index.database.reading() as connection:
            return [material - 1 for material, _ in index.rank(connection, model, rows, K)]

    return _answer(search, queries)


def exact(file: Path, queries: np.ndarray) -> Answers:
    vectors = _vectors(file)

    def search(rows: np.ndarray) -> np.ndarray:
        scores = np.max([vectors @ row for row in rows], axis=0)
        best = np.argpartition(scores, -K)[-K:]
        return best[np.argsort(-scores[best])]

    return _answer(search, queries)


def hnsw(file: Path, breadth: int, queries: np.ndarray) -> Answers:
    graph = _graph(file)
    graph.hnsw.efSearch = breadth

    def search(rows: np.ndarray) -> list[int]:
        scores, places = graph.search(rows, K)
        return list(dict.fromkeys(places.ravel()[np.argsort(-scores, axis=None)].tolist()))[:K]

    return _answer(search, queries)


def _answer(search: Callable[[np.ndarray], ArrayLike], queries: np.ndarray) -> Answers:
    with threadpool_limits(1):
        start = time.process_time()
        places = [search(rows) for rows in queries]
        seconds = (time.process_time() - start) / len(queries)
    return Answers(np.array(places), seconds, psutil.Process().memory_info().rss / 1e6)


_index = cache(Index)


@cache
def _vectors(file: Path) -> np.ndarray:
    return np.load(file).astype(np.float32)


@cache
def _graph(file: Path) -> Any:
    import faiss

    return faiss.read_index(str(file))
