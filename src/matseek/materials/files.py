"""What a walk finds: files, loose or in archives, and what it had to pass over."""

from typing import NamedTuple

from matseek.materials import rules


class File(NamedTuple):
    folder: tuple[str, ...]  # from the root down; an archive counts as a folder
    name: str
    path: str  # relative to the root, with forward slashes; the archive, if `member` is set
    member: str | None
    size: int
    stamp: int  # changes with the content: the time of the last change, or a member's checksum

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def shown(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path


class Skipped(NamedTuple):
    path: str  # relative to the root, with forward slashes
    reason: str


_WANTED_SUFFIXES = frozenset((*rules.IMAGE_SUFFIXES, *rules.SIDECAR_SUFFIXES, *rules.UNREAD_SUFFIXES, "zip"))


def suffix_of(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""


def is_wanted_file(name: str) -> bool:
    return not name.startswith(".") and suffix_of(name) in _WANTED_SUFFIXES


def is_wanted_folder(name: str) -> bool:
    lower = name.lower()
    return not (name.startswith(".") or lower in rules.SYSTEM_FOLDERS or lower in rules.PREVIEW_FOLDERS)
