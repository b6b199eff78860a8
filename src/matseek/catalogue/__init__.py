"""The built-in catalogue: an index of free materials, with thumbnails and links in place of files."""

from contextlib import suppress
from pathlib import Path

from matseek.errors import MatseekError
from matseek.index.database import Database

CATALOGUE_FILE = Path(__file__).with_name("catalogue.sqlite")
_SYNCED = "catalogue"  # a folder in the default library


def current_catalogue(library: Path) -> Path:
    """The catalogue that goes with the default library in that folder."""
    if (library / _SYNCED).is_dir() and (synced := synced_catalogue(library)).is_file():
        return synced
    return CATALOGUE_FILE


def earlier_copies(library: Path) -> list[Path]:
    """The copies that `sync` made of other releases' catalogues."""
    copies = sorted((library / _SYNCED).glob("*.sqlite"))
    return [copy for copy in copies if copy != synced_catalogue(library)]


def left_behind(library: Path) -> dict[str, str]:
    """The materials that only those copies have: each folded name, to its vendor."""
    lost: dict[str, str] = {}
    for copy in earlier_copies(library):
        with suppress(MatseekError):  # a copy that is not searched must not stop a search
            lost |= listed(copy)
    current = listed(current_catalogue(library)) if lost else {}
    return {name: vendor for name, vendor in lost.items() if name not in current}


def listed(file: Path) -> dict[str, str]:
    """A catalogue's folded names, each to its vendor."""
    with Database(file).reading() as connection:
        return dict(connection.execute("SELECT folded_name, source FROM materials").fetchall())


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
