"""Sets that only repeat another: `Oak (1)`, `Copy of Oak`, or the archive that `Oak` came out of."""

import zlib
from collections import defaultdict
from functools import cache, partial
from pathlib import Path, PurePosixPath

from matseek.materials import rules
from matseek.materials.choosing import Draft
from matseek.materials.file_names import as_text, fold, split_copy_mark
from matseek.materials.files import File

_BLOCK_BYTES = 1 << 18


def without_copies(root: Path, drafts: list[Draft]) -> list[Draft]:
    """A copy must look like one by its path, and hold no map that its original lacks or has otherwise."""
    namesakes = defaultdict(list)
    for draft in drafts:
        namesakes[fold(split_copy_mark(draft.stem)[0]), draft.files["color"].size].append(draft)
    kept: list[Draft] = []
    checksum = cache(partial(_checksum, root))

    def same(file: File, twin: File | None) -> bool:
        if file == twin or not twin or file.size != twin.size:
            return file == twin
        # Every scan compares copies again, so a large file is not read through if an edit would have changed
        # its length. An archive lists each file's checksum, and is not opened.
        whole = file.suffix not in rules.COMPRESSED_SUFFIXES or file.size <= _BLOCK_BYTES
        if not whole and bool(file.member) != bool(twin.member):
            return True
        try:
            return checksum(file, whole) == checksum(twin, whole)
        except OSError:  # met again, and reported, when the set is read
            return False

    def repeats(copy: Draft, other: Draft) -> bool:
        return copy.finer_side <= other.finer_side and all(
            same(file, other.files.get(role)) for role, file in copy.files.items()
        )

    for alike in namesakes.values():
        originals: list[Draft] = []
        for draft in sorted(alike, key=_signs_of_a_copy) if alike[1:] else alike:
            suspects = originals if originals and any(_signs_of_a_copy(draft)) else ()
            if original := next((other for other in suspects if repeats(draft, other)), None):
                original.notes.append(f"a copy is not listed: {as_text(draft.files['color'].shown)}")
            else:
                originals.append(draft)
        kept += originals
    return kept


def _signs_of_a_copy(draft: Draft) -> tuple[bool, int]:
    file = draft.files["color"]
    names = (*(name.removesuffix(".zip") for name in file.folder), PurePosixPath(file.name).stem)
    return bool(file.member), sum(bool(split_copy_mark(as_text(name))[1]) for name in names)


def _checksum(root: Path, file: File, whole: bool) -> int:
    if file.member:
        return file.stamp
    checksum = 0
    with (root / file.path).open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
            if not whole:
                break
    return checksum
