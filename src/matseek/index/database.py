"""Transactions on an index file, and the lock that lets one writer in at a time.

The file uses SQLite's rollback journal, not its write-ahead log: the log needs shared memory and writable
side files, which network and read-only folders lack. A connection lasts one transaction, so any thread may
call in and no handle keeps a drive from being ejected.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from matseek.errors import MatseekError
from matseek.index.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

INDEX_FILE = "index.sqlite"
_BUSY_SECONDS = 60
_LOCK_POLL_SECONDS = 1

_DAMAGED = "is damaged, or is not a matseek index. Move it away and index again"
# By the start of SQLite's name for the error; the first that fits is used.
_CAUSES = {
    "SQLITE_FULL": "cannot be written: the disk is full. What was indexed so far is kept",
    "SQLITE_READONLY_ROLLBACK": "has an interrupted write. Open it once from where it can be written",
    "SQLITE_READONLY": "is read-only here",
    "SQLITE_CANTOPEN": "cannot be opened: its folder may be read-only or full, or access is denied",
    "SQLITE_IOERR": "met a disk error: the disk may be full or unplugged. What was indexed so far is kept",
    "SQLITE_BUSY": "is kept busy by another program. Try again",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path

    def exists(self) -> bool:
        try:
            return self.path.is_file()
        except OSError as error:
            raise MatseekError(f"Cannot open the library {self.path.parent}: {error.strerror}.") from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. An index that was never written reads as empty, and is not created."""
        if self.exists():
            with self._connect(self.path) as connection:
                connection.execute("BEGIN")
                # Few pages are read twice, and reusing their memory is faster than getting more.
                connection.execute("PRAGMA cache_size = 12")
                if self._has_tables(connection):
                    yield connection
                    return
        with self._connect(":memory:") as connection:
            connection.executescript(SCHEMA)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Changes that are made all together or not at all. The caller holds `locked`."""
        with self._connect(self.path) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            if not self._has_tables(connection):
                connection.executescript(SCHEMA)
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            if connection.total_changes:
                connection.execute("UPDATE revision SET token = randomblob(16)")
            connection.execute("COMMIT")

    @contextmanager
    def locked(self, waiting: Callable[[], None] | None = None) -> Iterator[None]:
        """Keep other writers out, making the folder if need be. The lock goes when its process does.

        While another has it, `waiting` is called about once a second; without one, that is an error.
        """
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MatseekError(f"Cannot make the library {self.path.parent}: {error.strerror}.") from error
        # An empty database as the lock: it works wherever the index's own locking does.
        with self._connect(self.path.with_suffix(".lock"), _LOCK_POLL_SECONDS) as lock:
            while not _take(lock):
                if waiting is None:
                    raise MatseekError(f"{self.path.parent} is being indexed. Try again when that is done.")
                waiting()
            yield

    @contextmanager
    def _connect(self, file: Path | str, timeout: float = _BUSY_SECONDS) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(file, timeout, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                yield connection
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            for start, cause in _CAUSES.items():
                if name.startswith(start):
                    raise MatseekError(f"The index {self.path} {cause}.") from error
            raise

    def _has_tables(self, connection: sqlite3.Connection) -> bool:
        if not connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
            return False
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID:
            raise MatseekError(f"The index {self.path} {_DAMAGED}.")
        if version > FORMAT_VERSION:
            raise MatseekError(
                f"The index {self.path} has format {version}, from a newer matseek; "
                f"this one reads format {FORMAT_VERSION}. Upgrade matseek to use it."
            )
        return True


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
