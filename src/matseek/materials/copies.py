"""Sets that only repeat another: `Oak (1)`, `Copy of Oak`, or the archive that `Oak` came out of."""

import hashlib
from collections import defaultdict
from functools import cache, partial
from pathlib import Path, PurePosixPath

from matseek.materials import rules
from matseek.materials.archives import open_file
from matseek.materials.choosing import Draft
from matseek.materials.file_names import as_text, fold, split_copy_mark
from matseek.materials.files import File

# Every scan compares copies again. An edit to a compressed picture changes its length or its start.
_START_BYTES = 1 << 16


def without_copies(root: Path, drafts: list[Draft]) -> list[Draft]:
    """A copy must look like one by its path, and hold no map that its original lacks or has otherwise."""
    namesakes = defaultdict(list)
    for draft in drafts:
        namesakes[fold(split_copy_mark(draft.stem)[0]), draft.files["color"].size].append(draft)
    kept: list[Draft] = []
    content = cache(partial(_content, root))

    def repeats(copy: Draft, other: Draft) -> bool:
        pairs = [(file, other.files.get(role)) for role, file in copy.files.items()]
        return copy.finer_side <= other.finer_side and all(
            twin and (file == twin or (file.size == twin.size and content(file) == content(twin)))
            for file, twin in pairs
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


def _content(root: Path, file: File) -> object:
    """Equal only for files that can be read and are alike."""
    try:
        with open_file(root, file) as stream:
            if file.suffix in rules.COMPRESSED_SUFFIXES:
                return hashlib.sha256(stream.read(_START_BYTES)).digest()
            return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[arg-type]
    except OSError:
        return file
