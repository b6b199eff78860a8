"""An index run: bring the index in line with the folders on disk.

Every step is a transaction that leaves a whole index, and the order makes any point safe to stop at:
moves and doubtful absences are recorded first, then vectors in small batches, and deletions last.
"""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matseek.encoder import Encoder
from matseek.index.absence import judge_absences
from matseek.index.content import Digester
from matseek.index.embedding import (
    Embedder,
    Embedding,
    Job,
    insert_material,
    store_embedding,
    stored_embedding,
)
from matseek.index.moves import Moves
from matseek.index.names import free_name
from matseek.index.reader import Index
from matseek.index.results import Report, Skipped
from matseek.index.roots import PlacedRoot, holds_files
from matseek.index.survey import Found, Known, Survey, select_known, survey_root
from matseek.materials.scanning import scan
from matseek.materials.texture_set import NormalConvention
from matseek.progress import Progress
from matseek.workers.devices import choose_device
from matseek.workers.pool import THREADS, Workers, map_in_order

# The most work that a crash loses, apart from the sets in hand.
COMMIT_SECONDS = 0.5
# The CPU has embedded fewer than this before PyTorch has loaded.
_WORTH_A_GPU = 100


class _Outcome(NamedTuple):
    found: Found
    embedding: Embedding
    computed: bool


class Update:
    """One run. Its caller holds the index's lock. Workers only read: every write is made here."""

    def __init__(
        self,
        index: Index,
        encoder: Encoder,
        progress: Progress,
        workers: Workers = THREADS,
        device: str | None = None,
    ) -> None:
        self._database, self._root_map = index.database, index.root_map
        self._encoder, self._model = encoder, encoder.fingerprint
        self._progress, self._workers, self._device = progress, workers, device
        self._digester = Digester()
        self.report = Report()

    def run(self, folders: Sequence[Path], *, prune: bool = False) -> Report:
        """Index `folders`, or every root if there are none."""
        roots, surveys = self._survey(folders)
        self._identify(roots, surveys)
        deleted = self._record_places(surveys, prune)
        self._report_left_behind(roots, surveys)

        pending = []
        for found in (found for survey in surveys for found in survey.found):
            if found.known and found.is_current(self._model):
                (self.report.relinked if found.moved else self.report.reused).append(found.known.name)
            else:
                pending.append(found)
        self.embed(pending)

        with self._database.writing() as connection:
            _delete(connection, deleted)
            connection.execute(
                "DELETE FROM roots WHERE NOT EXISTS (SELECT 1 FROM materials WHERE root = roots.id)"
            )
        return self.report

    def embed(self, pending: Sequence[Found]) -> None:
        worth_a_gpu = len(pending) >= _WORTH_A_GPU and not self._encoder.model.towers
        self.report.device = self._device or (choose_device() if worth_a_gpu else "cpu")
        embedder = Embedder(self._encoder, self.report.device, self._digester)
        host = self._workers.host
        compute = partial(self._compute, host(embedder.digest, Job.files), host(embedder.embed, Job.files))
        batch: list[_Outcome] = []
        due = 0.0
        try:
            for outcome in self._workers.map(compute, pending, "Indexing", self._progress):
                if isinstance(outcome, Skipped):
                    self.report.skipped.append(outcome)
                    continue
                batch.append(outcome)
                if time.monotonic() >= due:
                    # Emptied first: were the commit interrupted, it must not be made a second time below.
                    ready, batch = batch, []
                    self._commit(ready)
                    due = time.monotonic() + COMMIT_SECONDS
        finally:
            self._commit(batch)

    def _survey(self, folders: Sequence[Path]) -> tuple[dict[int, PlacedRoot], list[Survey]]:
        with self._database.writing() as connection:
            roots = self._root_map.place(connection)
            for folder in folders:
                if all(root.path != folder for root in roots.values()):
                    root = self._root_map.record(connection, folder)
                    roots[root.id] = root
            # After a model change, roots that were not named would otherwise drop out of searches.
            rows = connection.execute(
                "SELECT DISTINCT root FROM materials WHERE model < ? OR model > ?", [self._model] * 2
            )
            outdated = {root for (root,) in rows}
        chosen = [
            root
            for root in roots.values()
            if not folders or root.id in outdated or any(map(root.path.is_relative_to, folders))
        ]
        surveys = []
        for done, root in enumerate(chosen):
            self._progress("Scanning", done, len(chosen))
            scanned = scan(root.path)
            with self._database.reading() as connection:
                surveys.append(surveyed := survey_root(connection, root, scanned, roots.values()))
            self.report.skipped += surveyed.skipped
            if surveyed.empty and not surveyed.missing:
                self.report.notes.append(f"No texture sets were found in {root.path}.")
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
        for absences in (judge_absences(survey, prune=prune) for survey in surveys):
            deleted += absences.deleted
            held += [[known.id] for known in absences.held if not known.held]
            self.report.offline += [known.name for known in absences.held + absences.unreachable]
            self.report.notes += [absences.note] if absences.note else []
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
        self.report.removed = [known.name for known in deleted]
        return [known for known in deleted if known.stem not in new]

    def _report_left_behind(self, roots: dict[int, PlacedRoot], surveys: Sequence[Survey]) -> None:
        """Name what a root that has moved did not bring along."""
        left = {found.known.root for survey in surveys for found in survey.found if found.known}
        with self._database.reading() as connection:
            for root in (roots[id_] for id_ in sorted(left - {survey.root.id for survey in surveys})):
                rest = select_known(connection, "root", root.id)
                if rest and not holds_files(connection, root.id, root.path):
                    self.report.offline += [known.name for known in rest]
                    self.report.notes.append(
                        f"{len(rest)} of the materials of {root.path} did not turn up with the others. "
                        "They are kept as offline; remove that root if they are gone for good."
                    )

    def _compute(
        self, digest: Callable[[Job], str], embed: Callable[[Job], Embedding | str], found: Found
    ) -> _Outcome | Skipped:
        job, known = Job(found.root.path, found.texture_set), found.known
        try:
            found.digest = found.digest or digest(job)
        except OSError as error:
            return Skipped(found.location, f"cannot read {error.filename or 'its files'}: {error.strerror}")
        with self._database.reading() as connection:
            override = known.normal_override if known else _inherited_override(connection, found.digest)
            if stored := stored_embedding(connection, found.digest, self._model, override):
                return _Outcome(found, stored, computed=False)
        made = embed(job._replace(override=override))
        return (
            Skipped(found.location, made) if isinstance(made, str) else _Outcome(found, made, computed=True)
        )

    def _commit(self, batch: Sequence[_Outcome]) -> None:
        if not batch:
            return
        with self._database.writing() as connection:
            for found, embedding, computed in batch:
                if found.known:
                    material = found.known.id
                    store_embedding(connection, material, embedding)
                    self.report.updated.append(found.known.name)
                else:
                    stem = found.texture_set.name
                    name = free_name(connection, stem, (found.root.path / found.texture_set.folder).parts[1:])
                    material = insert_material(connection, name, stem, embedding)
                    self.report.added.append(name)
                assert found.digest
                found.store(connection, material, found.digest)
                self.report.embedded += computed


def _delete(connection: sqlite3.Connection, materials: Sequence[Known]) -> None:
    connection.executemany("DELETE FROM materials WHERE id = ?", [[known.id] for known in materials])


def _inherited_override(connection: sqlite3.Connection, digest: str) -> NormalConvention | None:
    """A correction holds for the same files under any name, so a renamed or copied set keeps it."""
    row = connection.execute(
        "SELECT normal_override FROM materials WHERE digest = ? AND normal_override IS NOT NULL", [digest]
    ).fetchone()
    return row[0] if row else None
