"""Put finished files into a folder: all of them or none, and over nothing unasked."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from matseek.errors import MatseekError


def save_files(folder: Path, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    """A file that is there with the same content is left alone, so formats can share a folder."""
    try:
        pending = {name: data for name, data in files.items() if not _holds(folder / name, data)}
        for path in (folder / name for name in pending):
            if path.is_dir():
                raise MatseekError(f"Cannot write {path}: a folder has that name.")
            if os.path.lexists(path) and not overwrite:
                raise MatseekError(
                    f"{path} exists already, with other content. Choose another place, or use --overwrite."
                )
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".matseek-", dir=folder) as scratch:
            for name, data in pending.items():
                Path(scratch, name).write_bytes(data)
            # The main file, which is named first, appears when all that it needs is there.
            for name in reversed(pending):
                Path(scratch, name).replace(folder / name)
    except OSError as error:
        raise MatseekError(f"Cannot write to {folder}: {error.strerror}.") from error


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
