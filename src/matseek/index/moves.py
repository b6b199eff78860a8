"""Recognise materials whose files turn up in a new place, so that they keep their names and vectors."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path

from matseek.index.roots import PlacedRoot, reachable
from matseek.index.survey import Found, Known, Survey, select_known


class Moves:
    """New sets, and the materials of the same name that have left their place and so may be them.

    A material whose files are still where they were is never taken: the new set is then a copy.
    """

    def __init__(
        self, connection: sqlite3.Connection, surveys: Sequence[Survey], roots: Mapping[int, PlacedRoot]
    ) -> None:
        self._roots = roots
        self._missing = {survey.root.id: survey.missing for survey in surveys}
        self._sizes = dict(
            connection.execute("SELECT root, count(*) FROM materials GROUP BY root").fetchall()
        )
        new: dict[str, list[Found]] = defaultdict(list)
        for survey in surveys:
            for found in survey.found:
                if found.known is None:
                    new[found.stem].append(found)

        self.arrivals: list[Found] = []  # each needs its digest before `identify`
        self._departed: dict[int, Known] = {}
        for stem, sets in new.items():
            places = {found.location for found in sets}
            namesakes = select_known(connection, "stem", stem)
            if departed := {known.id: known for known in namesakes if self._has_left(known, places)}:
                self._departed |= departed
                self.arrivals += sets

    def identify(self) -> None:
        """Give arrivals their materials, on the strongest evidence first."""
        # The very same file, now seen from a root inside or around its old one.
        self._pair(lambda known: known.location(self._roots[known.root].path), lambda found: found.location)
        self._pair(lambda known: (known.digest, known.key), lambda found: (found.digest, found.key))
        self._pair(lambda known: (known.digest, known.stem), lambda found: (found.digest, found.stem))
        # Where at least half a root has come over unchanged, a set under an old key was edited on the way.
        flows = Counter(
            (found.known.root, found.root.id)
            for found in self.arrivals
            if found.known and found.known.key == found.key
        )
        heirs = {old: new for (old, new), count in flows.items() if 2 * count >= self._sizes[old]}
        self._pair(lambda known: (heirs.get(known.root), known.key), lambda found: (found.root.id, found.key))

    def _has_left(self, known: Known, new_places: set[Path]) -> bool:
        if known.root in self._missing:
            return known.id in self._missing[known.root]
        place = known.location(self._roots[known.root].path)
        return place in new_places or not reachable(place)

    def _pair(self, old_mark: Callable[[Known], Hashable], new_mark: Callable[[Found], Hashable]) -> None:
        marked: dict[Hashable, list[Known]] = defaultdict(list)
        for known in reversed(self._departed.values()):
            marked[old_mark(known)].append(known)
        for found in self.arrivals:
            if found.known is None and found.digest and (candidates := marked.get(new_mark(found))):
                found.known = known = self._departed.pop(candidates.pop().id)
                self._missing.get(known.root, {}).pop(known.id, None)
