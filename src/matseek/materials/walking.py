"""List the files under a root, following links but visiting no folder twice."""

import os
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from matseek.materials import limits
from matseek.materials.archives import list_archive
from matseek.materials.files import File, Skipped, is_wanted_file, is_wanted_folder, suffix_of


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unreadable: list[Skipped] = field(default_factory=list)  # may hold sets that cannot be seen now


def walk(root: Path) -> Listing:
    listing = Listing()
    real_root = os.path.realpath(root)
    visited: set[str] = set()
    # Links go to the back of the queue, so a folder with a path of its own is found under that path.
    queue: deque[tuple[tuple[str, ...], str]] = deque([((), real_root)])
    while queue:
        folder, real = queue.popleft()
        path = "/".join(folder)
        if real in visited:
            listing.skipped.append(Skipped(path, "a link to a folder that is read already"))
        elif len(folder) > limits.MAX_DEPTH:
            listing.unreadable.append(Skipped(path, f"deeper than the limit of {limits.MAX_DEPTH} folders"))
        else:
            visited.add(real)
            for entry in _list_folder(root, folder, real, listing):
                if not _is_link(entry):
                    queue.appendleft(((*folder, entry.name), entry.path))
                elif Path(real).is_relative_to(target := os.path.realpath(entry)) or Path(
                    real_root
                ).is_relative_to(target):
                    listing.skipped.append(Skipped("/".join((*folder, entry.name)), "a link that loops back"))
                else:
                    queue.append(((*folder, entry.name), target))
    return listing


def _is_link(entry: os.DirEntry[str]) -> bool:
    """Whether a folder is a symbolic link or a Windows junction."""
    return entry.is_symlink() or bool(getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0))


def _list_folder(root: Path, folder: tuple[str, ...], real: str, listing: Listing) -> list[os.DirEntry[str]]:
    """Add a folder's files to the listing, and return its subfolders."""
    prefix = "".join(f"{name}/" for name in folder)
    try:
        with os.scandir(real) as scanner:
            entries = sorted(scanner, key=lambda entry: entry.name)
    except OSError as error:
        listing.unreadable.append(Skipped(prefix[:-1], f"cannot list the folder: {error.strerror}"))
        return []
    subfolders, files = [], []
    for entry in entries:
        path = prefix + entry.name
        try:
            if entry.is_dir():
                if is_wanted_folder(entry.name):
                    entry.stat(follow_symlinks=False)  # fails here if at all, and is cached
                    subfolders.append(entry)
            elif entry.is_file():
                if is_wanted_file(entry.name):
                    stat = entry.stat()
                    files.append(File(folder, entry.name, path, None, stat.st_size, stat.st_mtime_ns))
            elif entry.is_symlink() and is_wanted_folder(entry.name):
                entry.stat()  # a link to a drive that is unplugged
        except OSError as error:
            listing.unreadable.append(Skipped(path, f"cannot be reached: {error.strerror}"))
    archives = [file for file in files if suffix_of(file.name) == "zip"]
    listing.files += [file for file in files if suffix_of(file.name) != "zip"] if archives else files
    loose = {(file.name, file.size) for file in files} if archives else set()
    for archive in archives:
        try:
            members = list_archive(root, archive)
        except OSError as error:
            listing.unreadable.append(Skipped(archive.path, error.strerror or str(error)))
            continue
        if not all((member.name, member.size) in loose for member in members):  # else unpacked right here
            listing.files += members
    return subfolders
