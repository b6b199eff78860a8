"""An index run: bring the index in line with the folders on disk.

Every step is a transaction that leaves a whole index, and the order makes any point safe to stop at:
moves and doubtful absences are recorded first, then vectors in small batches, and deletions last.
"""

import sqlite3
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matseek.encoder import Encoder
from matseek.index.content import Digester
from matseek.index.embedding import (
    Embedder,
    Embedding,
    Job,
    insert_material,
    store_embedding,
    stored_embedding,
)
from matseek.index.names import free_name
from matseek.index.reader import Index
from matseek.index.reconciling import Reconciler
from matseek.index.results import Report, Skipped
from matseek.index.survey import Found
from matseek.materials.texture_set import NormalConvention
from matseek.progress import Progress
from matseek.workers.devices import choose_device
from matseek.workers.pool import THREADS, Workers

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
        self._index, self._database = index, index.database
        self._encoder, self._model = encoder, encoder.fingerprint
        self._progress, self._workers, self._device = progress, workers, device
        self._digester = Digester()
        self.report = Report()

    def run(self, folders: Sequence[Path], *, prune: bool = False) -> Report:
        """Index `folders`, or every root if there are none."""
        reconciler = Reconciler(self._index, self._digester, self.report, self._progress)
        on_disk, deleted = reconciler.begin(folders, prune=prune)
        pending = []
        for found in on_disk:
            if found.known and found.is_current(self._model):
                (self.report.relinked if found.moved else self.report.reused).append(found.known.name)
            else:
                pending.append(found)
        self.embed(pending)
        reconciler.finish(deleted)
        return self.report

    def embed(self, pending: Sequence[Found]) -> None:
        worth_a_gpu = len(pending) >= _WORTH_A_GPU and not self._encoder.model.towers
        self.report.device = self._device or (choose_device() if worth_a_gpu else "cpu")
        embedder = Embedder(self._encoder, self.report.device, self._digester)
        host = self._workers.host
        compute = partial(self._compute, host(embedder.digest, Job.files), host(embedder.embed, Job.files))
        other_model = any(found.known and found.known.model != self._model for found in pending)
        stage = "Replacing another model's vectors" if other_model else "Indexing"
        batch: list[_Outcome] = []
        due = 0.0
        try:
            for outcome in self._workers.map(compute, pending, stage, self._progress):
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


def _inherited_override(connection: sqlite3.Connection, digest: str) -> NormalConvention | None:
    """A correction holds for the same files under any name, so a renamed or copied set keeps it."""
    row = connection.execute(
        "SELECT normal_override FROM materials WHERE digest = ? AND normal_override IS NOT NULL", [digest]
    ).fetchone()
    return row[0] if row else None
