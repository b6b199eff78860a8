"""Put finished files into a folder: all of them or none, and over nothing unasked."""

import os
import re
import secrets
import shutil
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
    # Not tempfile's: on Windows, a file moved out of one of its folders is for the owner alone.
    scratch = folder / f".matseek-{secrets.token_hex(8)}"
    try:
        # Listed before any is compared, since another run may be writing the same files.
        taken = [name for name in files if os.path.lexists(folder / name)]
        differing = [name for name in taken if not _holds(folder / name, files[name])]
        for name in differing:
            check_free(folder / name, overwrite=overwrite, originals=originals)
        pending = [name for name in files if name in differing or name not in taken]
        scratch.mkdir(parents=True)
        for name in pending:
            (scratch / name).write_bytes(files[name])
        # The main file, which is named first, appears when all that it needs is there.
        for name in reversed(pending):
            try:
                (scratch / name).replace(folder / name)
            except PermissionError:  # Windows replaces no open file, and another run may be reading it
                if not _holds(folder / name, files[name]):
                    raise
    except OSError as error:
        raise MatseekError(f"Cannot write to {folder}: {error.strerror}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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
