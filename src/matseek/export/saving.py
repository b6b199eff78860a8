"""Put finished files into a folder: all of them or none, and over nothing unasked."""

import os
import re
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from matseek.errors import MatseekError

_LONGEST_STEM = 50  # letters; two stems must fit in a file's name


def safe_stem(name: str) -> str:
    """A name as the start of a file's name on any system, and inside any document."""
    stem = re.sub(r"[^\w-]+", "_", name)[:_LONGEST_STEM].strip("_-") or "material"
    return f"{stem}_" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem, re.I) else stem


def save_files(
    folder: Path, files: Mapping[str, bytes], *, overwrite: bool, originals: Collection[Path] = ()
) -> None:
    """A file that is there with the same content is left alone, so formats can share a folder."""
    try:
        pending = {name: data for name, data in files.items() if not _holds(folder / name, data)}
        for name in pending:
            check_free(folder / name, overwrite=overwrite, originals=originals)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".matseek-", dir=folder) as scratch:
            for name, data in pending.items():
                Path(scratch, name).write_bytes(data)
            # The main file, which is named first, appears when all that it needs is there.
            for name in reversed(pending):
                Path(scratch, name).replace(folder / name)
    except OSError as error:
        raise MatseekError(f"Cannot write to {folder}: {error.strerror}.") from error


def check_free(path: Path, *, overwrite: bool, originals: Collection[Path] = ()) -> None:
    """`originals` are what the new files were made from. Not even `overwrite` replaces those."""
    if path.is_dir():
        raise MatseekError(f"Cannot write {path}: a folder has that name.")
    if path.exists() and any(original.exists() and path.samefile(original) for original in originals):
        raise MatseekError(f"{path} is one of the original files, which are never changed. Write elsewhere.")
    if os.path.lexists(path) and not overwrite:
        raise MatseekError(f"{path} exists already. Write elsewhere, or use --overwrite.")


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
