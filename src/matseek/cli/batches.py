"""What a command works through: the photos of folders and lists, and the winners of a search."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matseek.cli.output import counted, print_warnings
from matseek.errors import MatseekError
from matseek.index.roots import absolute


class Winner(NamedTuple):
    name: str
    tint: str | None
    question: dict[str, Any]  # the search's line, less its matches


def listed_photos(file: str) -> list[str]:
    """A path on each line, which Windows' "Copy as path" puts in quotes."""
    if not (photos := [line.strip('"') for line in _lines(file) if line]):
        raise MatseekError(f"{_title(file)} names no photo.")
    return photos


def with_folders_opened(paths: Sequence[str], sheet: Path | None) -> list[str]:
    """A folder that gives no photo stays, so that it is reported as any unreadable photo is.

    The sheet that an earlier run left in a folder is not one of its photos.
    """
    drawn = sheet and absolute(sheet)
    return [
        photo
        for path in paths
        for photo in [each for each in _photos_in(path) if not drawn or absolute(each) != drawn] or [path]
    ]


def listed_winners(file: str) -> list[Winner]:
    """The first match of each line that `search --json` wrote. Lines without one are passed over."""
    winners = []
    for number, line in enumerate(_lines(file), 1):
        try:
            question = json.loads(line) if line else {"matches": []}
            for match in [] if "error" in question else question.pop("matches")[:1]:
                name, tint = match["name"].strip(), (match.get("tint") or "").strip()
                winners.append(Winner(name, tint or None, question))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise MatseekError(
                f"{_title(file)}, line {number}, is not a line that `matseek search --json` writes."
            ) from None
    if not winners:
        raise MatseekError(f"{_title(file)} holds no match to export.")
    return winners


def _photos_in(folder: str) -> list[str]:
    from matseek.photos.opening import SUFFIXES

    if not os.path.isdir(top := os.path.expanduser(folder)):  # noqa: PTH111, PTH112 (pathlib's may raise)
        return []
    found: list[str] = []
    others = 0
    for parent, folders, files in os.walk(top, onerror=lambda error: found.append(error.filename)):
        folders[:] = [name for name in folders if not name.startswith(".")]
        shown = [name for name in files if not name.startswith(".")]
        photos = [os.path.join(parent, name) for name in shown if name.lower().endswith(SUFFIXES)]  # noqa: PTH118
        found.extend(photos)
        others += len(shown) - len(photos)
    if found and others:
        print_warnings(
            [f"Left out of {folder}: {counted(others, 'file')} not named as JPEG, PNG or the like."]
        )
    return sorted(found)


def _lines(file: str) -> list[str]:
    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).expanduser().read_bytes()
        text = data.decode(json.detect_encoding(data), "surrogateescape")  # PowerShell's > may write UTF-16
    except (OSError, UnicodeError, RuntimeError) as error:
        raise MatseekError(f"Cannot read {file}: {getattr(error, 'strerror', error)}.") from error
    return [line.strip() for line in text.split("\n")]


def _title(file: str) -> str:
    return "Standard input" if file == "-" else file
