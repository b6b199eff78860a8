"""The first half of an index run: which set on disk is which material, and what became of the rest."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from matseek.index.absence import Absences, judge_absences
from matseek.index.content import Digester
from matseek.index.moves import Moves
from matseek.index.reader import DOWNLOADS, Index
from matseek.index.results import Report
from matseek.index.roots import PlacedRoot, holds_files, reachable
from matseek.index.survey import Found, Known, Survey, select_known, survey_root
from matseek.materials.scanning import scan
from matseek.progress import Progress
from matseek.workers.pool import map_in_order


class Reconciler:
    """Writes what it learns to `report`. Its caller holds the index's lock."""

    def __init__(self, index: Index, digester: Digester, report: Report, progress: Progress) -> None:
        self._database, self._root_map = index.database, index.root_map
        self._downloads = index.folder / DOWNLOADS  # not resolved: a link may lead to another drive
        self._digester, self._report, self._progress = digester, report, progress

    def begin(self, folders: Sequence[Path], *, prune: bool) -> tuple[list[Found], list[Known]]:
        """Record moves and absences. Gives the sets on disk, and the materials for `finish` to delete."""
        roots, surveys = self._survey(folders)
        self._identify(roots, surveys)
        deleted = self._record_places(surveys, prune)
        self._report_left_behind(roots, surveys)
        return [found for survey in surveys for found in survey.found], deleted

    def finish(self, deleted: Sequence[Known]) -> None:
        """Also forgets the roots that are left with no material, not even in a root within them."""
        with self._database.writing() as connection:
            _delete(connection, deleted)
            roots = self._root_map.place(connection).values()
            in_use = "SELECT 1 FROM materials WHERE root = ?"
            used = [root.path for root in roots if connection.execute(in_use, [root.id]).fetchone()]
            idle = [[root.id] for root in roots if not any(path.is_relative_to(root.path) for path in used)]
            connection.executemany("DELETE FROM roots WHERE id = ?", idle)

    def _survey(self, folders: Sequence[Path]) -> tuple[dict[int, PlacedRoot], list[Survey]]:
        with self._database.writing() as connection:
            roots = self._root_map.place(connection)
            for folder in folders:
                if all(root.path != folder for root in roots.values()):
                    root = self._root_map.record(connection, folder)
                    roots[root.id] = root
        chosen = [
            root for root in roots.values() if not folders or any(map(root.path.is_relative_to, folders))
        ]
        surveys = []
        for done, root in enumerate(chosen):
            self._progress("Scanning", done, len(chosen))
            scanned = scan(root.path)
            with self._database.reading() as connection:
                surveys.append(surveyed := survey_root(connection, root, scanned, roots.values()))
            self._report.skipped += surveyed.skipped
            if surveyed.empty and not surveyed.missing:
                self._report.notes.append(f"No texture sets were found in {root.path}.")
            self._progress("Scanning", done + 1, len(chosen))
        return roots, surveys

    def _identify(self, roots: dict[int, PlacedRoot], surveys: Sequence[Survey]) -> None:
        with self._database.reading() as connection:
            moves = Moves(connection, surveys, roots)
        unsure = [found for survey in surveys for found in survey.found if found.touched] + moves.arrivals
        digests = map_in_order(self._try_digest, unsure, "Comparing", self._progress)
        for found, digest in zip(unsure, digests, strict=True):
            found.digest = digest
        moves.identify()

    def _try_digest(self, found: Found) -> str | None:
        with suppress(OSError):  # met again, and reported, when the set is embedded
            return self._digester.digest(found.root.path, found.texture_set)
        return None

    def _record_places(self, surveys: Sequence[Survey], prune: bool) -> list[Known]:
        """Record what has moved, returned or gone out of reach, and return what is left to delete."""
        deleted, held = [], []
        for absences in (self._judge(survey, prune) for survey in surveys):
            deleted += absences.deleted
            held += [[known.id] for known in absences.held if not known.held]
            self._report.offline += [known.name for known in absences.held + absences.unreachable]
            self._report.notes += [absences.note] if absences.note else []
        with self._database.writing() as connection:
            connection.executemany("UPDATE materials SET held = 1 WHERE id = ?", held)
            for survey in surveys:
                if survey.found and not survey.root.mounted:
                    self._root_map.record(connection, survey.root.path, survey.root.id)
                for found in survey.found:
                    known = found.known
                    if known and (found.moved or (found.intact and (found.touched or known.held))):
                        found.store(connection, known.id, known.digest)
            # Most deletions wait, so that a renamed set can reuse its vector. These free a new set's name.
            new = {found.stem for survey in surveys for found in survey.found if not found.known}
            _delete(connection, [known for known in deleted if known.stem in new])
        self._report.removed = [known.name for known in deleted]
        return [known for known in deleted if known.stem not in new]

    def _judge(self, survey: Survey, prune: bool) -> Absences:
        if survey.root.path == self._downloads:  # on the index's own drive, which cannot be away
            hidden = survey.hidden if reachable(self._downloads) else set()
            survey, prune = replace(survey, empty=False, hidden=hidden), True
        return judge_absences(survey, prune=prune)

    def _report_left_behind(self, roots: dict[int, PlacedRoot], surveys: Sequence[Survey]) -> None:
        """Name what a root that has moved did not bring along."""
        left = {found.known.root for survey in surveys for found in survey.found if found.known}
        with self._database.reading() as connection:
            for root in (roots[id_] for id_ in sorted(left - {survey.root.id for survey in surveys})):
                rest = select_known(connection, "root", root.id)
                if rest and not holds_files(connection, root.id, root.path):
                    self._report.offline += [known.name for known in rest]
                    self._report.notes.append(
                        f"{len(rest)} of the materials of {root.path} did not turn up with the others. "
                        "They are kept as offline; remove that root if they are gone for good."
                    )


def _delete(connection: sqlite3.Connection, materials: Sequence[Known]) -> None:
    connection.executemany("DELETE FROM materials WHERE id = ?", [[known.id] for known in materials])
