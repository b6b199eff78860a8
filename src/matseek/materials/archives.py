"""List and read zip archives in place, within limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from matseek.materials import limits, rules
from matseek.materials.files import File, is_wanted_file, is_wanted_folder, suffix_of

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class _BoundedReader(io.BufferedReader):
    """zipfile takes an archive's whole listing in one read, and builds an object for each entry."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.MAX_ARCHIVE_LISTING_BYTES:
            raise OSError(
                f"its list of files is over the limit of {limits.MAX_ARCHIVE_LISTING_BYTES >> 20} MB"
            )
        return super().read(size)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Every fault of the archive, on opening or later, is raised as an OSError."""
    if path.stat().st_size > limits.MAX_ARCHIVE_BYTES:
        raise OSError(f"the archive is over the limit of {limits.MAX_ARCHIVE_BYTES >> 30} GB")
    try:
        with _BoundedReader(io.FileIO(path)) as stream, zipfile.ZipFile(stream) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise OSError(f"the archive is damaged ({error})") from error


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/")
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            return name.encode("cp437").decode()
    return name


def list_archive(root: Path, archive_file: File) -> list[File]:
    """The members that may matter to a scan."""
    with _opened(root / archive_file.path) as archive:
        members = {_member_name(info): info for info in archive.infolist()}
    files = []
    for member, info in members.items():
        *folders, name = (part for part in member.split("/") if part != ".") if member != "." else ("",)
        if is_wanted_file(name) and all(folder and is_wanted_folder(folder) for folder in folders):
            folder = (*archive_file.folder, archive_file.name, *folders)
            files.append(File(folder, name, archive_file.path, member, info.file_size, info.CRC))
    return files


@contextmanager
def open_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with _opened(path) as archive:
        info = {_member_name(info): info for info in archive.infolist()}.get(member)
        if info is None:
            raise OSError("it is no longer in the archive")
        _check(info)
        with archive.open(info) as stream:
            yield stream


def _check(info: zipfile.ZipInfo) -> None:
    if info.flag_bits & _ENCRYPTED:
        raise OSError("the archive needs a password; unpack it first")
    # zipfile puts no bound on what one read of the other methods unpacks.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise OSError("the archive is not packed with Deflate; unpack it first")
    if info.file_size > limits.MAX_MEMBER_BYTES:
        raise OSError(f"it unpacks to over the limit of {limits.MAX_MEMBER_BYTES >> 30} GB")
    already_compressed = suffix_of(info.filename) in rules.COMPRESSED_SUFFIXES
    if already_compressed and info.file_size > max(2**26, 100 * info.compress_size):
        raise OSError("it unpacks to over 100 times its size, the limit for a compressed image")
