"""The changes that a user can ask of an index. Each takes the lock."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index.filing import refile
from matseek.index.names import find, fold
from matseek.index.reader import Index
from matseek.index.results import Report
from matseek.index.roots import holds_files, reachable
from matseek.index.survey import Found, select_known
from matseek.index.updating import Update
from matseek.materials.texture_set import TextureSet
from matseek.progress import Progress, silent
from matseek.workers.pool import THREADS, Workers


def add_folders(
    index: Index,
    encoder: Encoder,
    folders: Sequence[Path],
    *,
    prune: bool,
    progress: Progress,
    workers: Workers = THREADS,
    device: str | None = None,
) -> Report:
    # Checked first, so that a mistyped folder leaves no library behind.
    with index.database.reading() as connection:
        known = {root.path for root in index.root_map.place(connection).values()}
    if not folders and not known:
        raise MatseekError(f"The library {index.folder} has no folders yet: name one to index.")
    folders = [next((root for root in known if _same_but_for_case(root, path)), path) for path in folders]
    for folder in folders:
        if folder not in known and not reachable(folder):
            raise MatseekError(f"The folder {folder} does not exist, or cannot be reached.")
        if folder not in known and not folder.is_dir():
            raise MatseekError(f"{folder} is a file: name the folder that holds it.")
    with index.database.locked(lambda: progress("Waiting for another index run", 0, 0)):
        report = Update(index, encoder, progress, workers, device).run(folders, prune=prune)
        refile(index.database, encoder.fingerprint, progress)
    return report


def _same_but_for_case(root: Path, path: Path) -> bool:
    """macOS opens a folder by any spelling, and resolving its path does not settle on one."""
    return fold(str(root)) == fold(str(path)) and reachable(root) and reachable(path) and root.samefile(path)


def remove_root(index: Index, folder: str | PathLike[str]) -> Report:
    with index.database.reading() as connection:
        index.root_map.find(connection, folder)  # refuses before the lock makes a library
    with index.database.locked():
        with index.database.writing() as connection:
            root = index.root_map.find(connection, folder)
            names = [known.name for known in select_known(connection, "root", root.id)]
            connection.execute("DELETE FROM roots WHERE id = ?", [root.id])
        refile(index.database, None, silent)
    return Report(removed=names)


def relink_root(
    index: Index, encoder: Encoder, old: str | PathLike[str], new: Path, progress: Progress
) -> Report:
    with index.database.reading() as connection:
        index.root_map.find(connection, old)  # refuses before the lock makes a library
    with index.database.locked():
        with index.database.writing() as connection:
            root = index.root_map.find(connection, old)
            if not holds_files(connection, root.id, new):
                raise MatseekError(f"{new} holds none of the materials of {root.path}.")
            names = {known.name for known in select_known(connection, "root", root.id)}
            for copy in index.root_map.place(connection).values():
                if copy.path == new and copy.id != root.id:
                    # The copy was indexed beside the original, whose entries have the names in use.
                    for statement in _ABSORB_COPY:
                        connection.execute(statement, {"root": root.id, "copy": copy.id})
            index.root_map.record(connection, new, root.id)
        report = Update(index, encoder, progress).run([new])
        refile(index.database, encoder.fingerprint, progress)
    report.relinked += [name for name in report.reused if name in names]
    report.reused = [name for name in report.reused if name not in names]
    return report


_ABSORB_COPY = (
    "UPDATE materials AS original"
    " SET normal_override = (SELECT normal_override FROM materials WHERE root = :copy AND key = original.key)"
    " WHERE root = :root AND normal_override IS NULL",
    "UPDATE OR IGNORE materials SET root = :root WHERE root = :copy",
    "DELETE FROM roots WHERE id = :copy",
)


def override_normal(index: Index, encoder: Encoder, name: str, convention: str | None) -> None:
    """Record the override and embed the material with it; if its files are away, the next run will."""
    with index.database.locked():
        with index.database.writing() as connection:
            row = find(connection, name)
            if row is None:
                raise MatseekError(f'No material is named "{name}".')
            connection.execute(
                "UPDATE materials SET normal_override = ? WHERE id = ?", [convention, row["id"]]
            )
            (known,) = select_known(connection, "id", row["id"])
            root = index.root_map.place(connection)[known.root]
        found = Found(root, TextureSet.from_json(row["texture_set"]), known)
        if not found.is_current(encoder.fingerprint):
            Update(index, encoder, silent).embed([found])
