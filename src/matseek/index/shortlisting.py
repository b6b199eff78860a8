"""Search in a large library: its cells give a shortlist, and the stored vectors give every score."""

import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import sqrt
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from matseek.index import filing
from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.ranking import (
    Candidates,
    Query,
    best,
    ids_passing,
    read_vectors,
    revision,
    score,
    score_all,
    select_ids,
)

if TYPE_CHECKING:
    from matseek.index.cells import Shortlist

_REACH_PER_ROOT = 70  # vectors scanned for ten results, over the root of their number
_SHORTLIST_PER_RESULT = 30
_CROWDED = 16  # times as long a shortlist, if the first was all too close to call
_DEVIATIONS = 4  # how far an estimate is taken to be off
_WORDS_SHORTLIST = 1000
_FILTERS_KEPT = 8


@dataclass(frozen=True, eq=False)
class _Scope:
    """The materials that pass a filter: some are scored exactly, and the rest looked for in the cells."""

    ids: np.ndarray
    vectors: np.ndarray
    allowed: np.ndarray  # a bit for each id
    count: int  # of those bits


class Shortlister:
    """Loads cells as searches need them, and keeps them until the index has new ones."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version: tuple[bytes, str] | None = None
        self._search: _Search | None = None

    def nearest(
        self, connection: sqlite3.Connection, model: str, query: Query, k: int, only: Filter
    ) -> list[tuple[int, float]] | None:
        """None where exact search must answer: there are no sound cells, or they would not help."""
        if filing.faiss_would_abort():
            return None
        version = (revision(connection), model)
        with self._lock:
            try:
                if self._version != version:
                    self._follow(connection, model)
                    self._version = version
                return self._search.nearest(connection, query, k, only) if self._search else None
            except filing.DamagedCellsError:
                self._version, self._search = version, None
                return None

    def _follow(self, connection: sqlite3.Connection, model: str) -> None:
        filed = filing.filed(connection)
        if not filed or filed["model"] != model:
            self._search = None
        elif self._search and self._search.token == filed["token"]:
            self._search.scopes.clear()
        else:
            self._search = _Search(connection, filed["token"], model)


class _Search:
    def __init__(self, connection: sqlite3.Connection, token: bytes, model: str) -> None:
        from matseek.index.cells import Cells

        layout, self._checksums = filing.read_layout(connection)
        self._cells = Cells(layout)
        self._size = self._cells.size
        self.token, self._model = token, model
        self.scopes: dict[Filter, _Scope] = {}

    def nearest(
        self, connection: sqlite3.Connection, query: Query, k: int, only: Filter
    ) -> list[tuple[int, float]] | None:
        if _SHORTLIST_PER_RESULT * k > self._size:
            return None
        scope = self._scope(connection, only)
        exact, found = Candidates(connection, scope.ids, scope.vectors), []
        if scope.count and callable(query):
            found = self._by_function(exact, query, k, scope)
        elif scope.count and not callable(query):
            found = self._by_vector(connection, np.atleast_2d(query).astype(np.float32), k, scope)
            if len(found) < min(k, scope.count):  # FAISS finds nothing where all its estimates are equal
                return None
        if len(exact.ids):
            found += best(exact.ids, score_all(exact, query), k)
        return sorted(found, key=lambda entry: (-entry[1], entry[0]))[:k]

    def _by_vector(
        self, connection: sqlite3.Connection, rows: np.ndarray, k: int, scope: _Scope
    ) -> list[tuple[int, float]]:
        # What a filter lets through, or many deletions leave, may all lie far from the query.
        thinned = self._size - scope.count > filing.MOST_CHANGES
        reach = self._size if thinned else int(_REACH_PER_ROOT * sqrt(self._size * max(k, 10) / 10))
        read = partial(filing.read_cell, connection, self._checksums)
        usual = _SHORTLIST_PER_RESULT * max(k, 10)
        for length in (usual, _CROWDED * usual):
            lists = [self._cells.best(row, length, reach, scope.allowed, read) for row in rows]
            ids, estimates = _merged(lists)
            if len(ids) < min(k, scope.count):
                return []
            # The first few set the bar. Of the others, only those whose estimates come near it are read.
            first = 2 * max(k, 10)
            scores = score(read_vectors(connection, ids[:first]), rows)
            error = max((scores - estimates[:first]).std(), *(each.error for each in lists))
            bar = np.sort(scores)[-k:][0] - _DEVIATIONS * error
            if all(each.cutoff < bar for each in lists):
                break
        if len(others := ids[first:][estimates[first:] >= bar]):
            scores = np.concatenate([scores, score(read_vectors(connection, others), rows)])
        return best(ids[: len(scores)], scores, k)

    def _by_function(self, exact: Candidates, query: Query, k: int, scope: _Scope) -> list[tuple[int, float]]:
        ids = np.flatnonzero(np.unpackbits(scope.allowed, bitorder="little"))
        read = partial(filing.read_cell, exact.connection, self._checksums)
        estimated = cast(np.ndarray, _EstimatedVectors(lambda other: self._cells.products(other, read)[ids]))
        estimates = score_all(replace(exact, ids=ids, vectors=estimated), query)
        if not (listed := best(ids, estimates, _WORDS_SHORTLIST + 4 * k)):
            return []
        ids = np.sort([material for material, _ in listed])
        shortlisted = replace(exact, ids=ids, vectors=read_vectors(exact.connection, ids))
        return best(ids, score_all(shortlisted, query), k)

    def _scope(self, connection: sqlite3.Connection, only: Filter) -> _Scope:
        if only not in self.scopes:
            allowed = np.unpackbits(self._cells.layout.members, bitorder="little").view(bool)
            changed = select_ids(connection, "changed")
            allowed[changed[changed < len(allowed)]] = False
            ids = select_ids(connection, "materials WHERE id IN changed AND +model = ?", [self._model])
            if only != EVERYTHING:
                passing = ids_passing(connection, only)
                ids = ids[np.isin(ids, passing)]
                allowed &= np.bincount(passing, minlength=len(allowed))[: len(allowed)] > 0
            if (count := int(np.count_nonzero(allowed))) <= filing.MOST_CHANGES:
                ids, count = np.concatenate([ids, np.flatnonzero(allowed)]), 0
            if len(self.scopes) == _FILTERS_KEPT:
                self.scopes.clear()
            bits = np.packbits(allowed, bitorder="little")
            self.scopes[only] = _Scope(ids, read_vectors(connection, ids), bits, count)
        return self.scopes[only]


class _EstimatedVectors:
    """Stands for vectors that are not in memory, as the first argument of `np.vecdot`."""

    def __init__(self, products: Callable[[np.ndarray], np.ndarray]) -> None:
        self._products = products

    def __array_ufunc__(self, function: np.ufunc, method: str, _: object, other: np.ndarray) -> Any:
        return self._products(other.astype(np.float32)) if function is np.vecdot else NotImplemented


def _merged(lists: list["Shortlist"]) -> tuple[np.ndarray, np.ndarray]:
    """Each id once, with its largest estimate; best first."""
    ids, estimates = np.hstack([each.ids for each in lists]), np.hstack([each.products for each in lists])
    order = np.argsort(-estimates)
    if len(lists) > 1:
        order = order[np.sort(np.unique(ids[order], return_index=True)[1])]
    return ids[order], estimates[order]
