"""Names that address one material each, and never change once given."""

import re
import sqlite3
import unicodedata
from collections.abc import Sequence
from itertools import chain, count

from matseek.errors import MatseekError

_WORD = re.compile(r"\d+|[^\W\d_]+")
_SIZE = re.compile(r"\d+[kK]")  # a folder such as 2k tells no two materials apart
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def fold(name: str) -> str:
    """The form in which names are compared, so that case and how an accent is composed do not matter."""
    if not isinstance(name, str):
        raise MatseekError(f"A name is a string, such as a match's `name`, not a {type(name).__name__}.")
    return _valid(name).casefold()


def words_in(text: str) -> list[str]:
    """The folded words and numbers of a name or a query: PavingStones012 gives paving, stones, 012."""
    return [word.lower() for word in _WORD.findall(_HUMP.sub(" ", _valid(text)))]


def free_name(connection: sqlite3.Connection, stem: str, folders: Sequence[str]) -> str:
    """`stem`, or if that is taken, `stem@folder` with the innermost of `folders` that makes it unique."""
    places = [each for each in reversed(folders) if fold(each) != fold(stem) and not _SIZE.fullmatch(each)]
    choices = chain([stem], (f"{stem}@{suffix}" for suffix in chain(places, count(2))))
    return next(_valid(name) for name in choices if find(connection, name) is None)


def find(connection: sqlite3.Connection, name: str) -> sqlite3.Row | None:
    return connection.execute("SELECT * FROM materials WHERE folded_name = ?", [fold(name)]).fetchone()


def namesakes(connection: sqlite3.Connection, name: str) -> list[str]:
    """The materials whose files call them `name`, but which had to be given another."""
    rows = connection.execute(
        "SELECT name FROM materials WHERE stem = ? AND folded_name != stem ORDER BY folded_name", [fold(name)]
    )
    return [row["name"] for row in rows]


def _valid(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode())
