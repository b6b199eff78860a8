"""Where each root is on this machine."""

import os
import re
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from matseek.errors import MatseekError
from matseek.index.schema import pack, unpack


@dataclass(frozen=True)
class PlacedRoot:
    id: int
    path: Path
    recorded: str
    mounted: bool = False  # placed by this machine's mounts, which the index must not record


def absolute(path: str | os.PathLike[str]) -> Path:
    """The one spelling of a path that a user typed, whether or not it exists."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (pathlib's raises on "~name")


def reachable(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (pathlib's raises on a denied or dead mount)


def shows_nothing(folder: Path) -> bool:
    """As a mount point does while its drive is away."""
    with suppress(OSError), os.scandir(folder) as entries:
        return next(entries, None) is None
    return True


def holds_files(connection: sqlite3.Connection, root: int, path: Path) -> bool:
    """Whether any material of a root is to be found under `path`."""
    anchors = connection.execute("SELECT anchor FROM materials WHERE root = ?", [root])
    return not shows_nothing(path) and any(reachable(path / unpack(anchor)) for (anchor,) in anchors)


class RootMap:
    """Turns the paths that an index records into this machine's, and back."""

    def __init__(self, library: Path, mounts: Mapping[str, Path]) -> None:
        self._library = library
        by_prefix = {_comparable(recorded): local for recorded, local in mounts.items()}
        self._mounts = sorted(by_prefix.items(), key=lambda mount: -len(mount[0].parts))

    def place(self, connection: sqlite3.Connection) -> dict[int, PlacedRoot]:
        rows = connection.execute("SELECT * FROM roots ORDER BY id").fetchall()
        return {row["id"]: self._place(connection, row) for row in rows}

    def find(self, connection: sqlite3.Connection, folder: str | os.PathLike[str]) -> PlacedRoot:
        """The root that a user means by its path here, or else by its recorded one."""
        roots = self.place(connection).values()
        here = [root for root in roots if root.path == absolute(folder)]
        there = [root for root in roots if _comparable(root.recorded) == _comparable(os.fspath(folder))]
        if not here + there:
            known = ", ".join(str(root.path) for root in roots) or "none"
            raise MatseekError(f"{folder} is not a root of this library. Its roots: {known}.")
        return (here + there)[0]

    def record(self, connection: sqlite3.Connection, path: Path, root: int | None = None) -> PlacedRoot:
        """Make a new root at `path`, or say that `root` is there now."""
        from_library = None
        with suppress(ValueError):  # Windows has no relative path from one drive to another
            from_library = pack(Path(os.path.relpath(path, self._library)).as_posix())
        values = [pack(str(path)), from_library]
        if root is None:
            (root,) = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM roots").fetchone()
            connection.execute("INSERT INTO roots VALUES (?, ?, ?)", [root, *values])
        else:
            connection.execute(
                "UPDATE roots SET path = ?, from_library = ?"
                " WHERE id = ? AND (path, from_library) IS NOT (?, ?)",
                [*values, root, *values],
            )
        return PlacedRoot(root, path, str(path))

    def _place(self, connection: sqlite3.Connection, row: sqlite3.Row) -> PlacedRoot:
        root, recorded = row["id"], unpack(row["path"])
        for prefix, local in self._mounts:
            if _comparable(recorded).is_relative_to(prefix):
                path = absolute(local.joinpath(*_portable(recorded).parts[len(prefix.parts) :]))
                return PlacedRoot(root, path, recorded, mounted=True)
        # Resolved, as a link may have taken its place; but not another system's kind of path.
        path = absolute(recorded) if Path(recorded).is_absolute() else Path(recorded)
        if row["from_library"] is not None:
            # A library that travels with its textures, on one share or drive, finds them beside itself.
            beside = absolute(self._library / unpack(row["from_library"]))
            inside = beside.is_relative_to(self._library)  # so a copy of a library uses its own downloads
            moved = beside != path and (inside or not holds_files(connection, root, path))
            if moved and holds_files(connection, root, beside):
                path = beside
        return PlacedRoot(root, path, recorded)


def _portable(path: str) -> PurePosixPath:
    return PurePosixPath(path.replace("\\", "/"))


def _comparable(path: str) -> PurePosixPath:
    """Case does not count in a path on a Windows drive or share."""
    return _portable(path.lower() if re.match(r"[A-Za-z]:|[\\/]{2}", path) else path)
