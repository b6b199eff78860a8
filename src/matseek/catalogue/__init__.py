"""The built-in catalogue: an index of free materials, with thumbnails and links in place of files."""

from pathlib import Path

from matseek.index.database import Database

CATALOGUE_FILE = Path(__file__).with_name("catalogue.sqlite")
_SYNCED = "catalogue"  # a folder in the default library


def current_catalogue(library: Path) -> Path:
    """The catalogue that goes with the default library in that folder."""
    if (library / _SYNCED).is_dir() and (synced := synced_catalogue(library)).is_file():
        return synced
    return CATALOGUE_FILE


def synced_catalogue(library: Path) -> Path:
    """Where `sync` keeps its extended copy of the built-in catalogue.

    The name is the built-in one's revision, so a copy of another release's, or model's, is never searched.
    """
    shipped = Database(CATALOGUE_FILE)
    if not shipped.exists():
        return library / _SYNCED / "synced.sqlite"
    with shipped.reading() as connection:
        (revision,) = connection.execute("SELECT token FROM revision").fetchone()
    return library / _SYNCED / f"{revision.hex()}.sqlite"
