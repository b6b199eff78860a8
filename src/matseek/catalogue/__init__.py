"""The catalogue: indexes of free materials, with thumbnails and links in place of files."""

from pathlib import Path

from matseek.index.database import Database
from matseek.index.reader import Index

CATALOGUE_FILE = Path(__file__).with_name("catalogue.sqlite")
SYNCED_FILE = "synced.sqlite"  # in the default library's folder


def open_catalogues(library: Path) -> tuple[Index, Index]:
    """The built-in one, and what `sync` has added to it. They are kept apart, so upgrades lose nothing."""
    return Index(CATALOGUE_FILE), Index(library / SYNCED_FILE)


def listed(file: Path) -> dict[str, str]:
    """A catalogue's folded names, each to its vendor."""
    with Database(file).reading() as connection:
        return dict(connection.execute("SELECT folded_name, source FROM materials").fetchall())
