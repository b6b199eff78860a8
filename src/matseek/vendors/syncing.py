"""Add the vendors' newer materials to the user's copy of the catalogue."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from matseek import catalogue
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index.database import Database
from matseek.index.embedding import Embedding, embed, insert_material
from matseek.index.names import fold
from matseek.index.pool import Progress, silent
from matseek.index.reader import Index

if TYPE_CHECKING:
    from matseek.library import Library
    from matseek.vendors.vendor import Asset, Vendor

_FAILURES_IN_A_ROW = 3  # after which the service, and not a material, is taken to be at fault


@dataclass
class Sync:
    """What a sync did. It is complete only if `failed` is empty."""

    added: list[str] = field(default_factory=list)
    known: int = 0  # how many of the vendors' materials the catalogue had
    failed: dict[str, str] = field(default_factory=dict)  # a material's or vendor's name, to the reason
    sources: dict[str, str] = field(default_factory=dict)  # the vendors to credit, to their sites


def sync_catalogue(
    library: "Library", *, vendors: Sequence[str] = (), progress: Progress | None = None
) -> Sync:
    """Make searchable what `vendors` ("ambientcg", "polyhaven"; else both) have and the catalogue lacks.

    Each material is kept as soon as it is embedded, so another call carries on where this one stops.
    """
    from matseek.vendors.fetching import all_vendors

    progress, encoder, offered = progress or silent, library._bulk_encoder, all_vendors()
    keys = {key.lower().replace(" ", "") for key in ([vendors] if isinstance(vendors, str) else vendors)}
    if unknown := keys - {vendor.key for vendor in offered}:
        raise MatseekError(f"The vendors are ambientcg and polyhaven, not {min(unknown)}.")
    if library._catalogue is None:
        raise MatseekError(
            f"Only the default library has a catalogue to sync, and {library.folder} is not it."
        )
    if Index(catalogue.CATALOGUE_FILE).count_outdated(encoder.fingerprint):
        raise MatseekError("The built-in catalogue was made with another model, so it cannot be added to.")
    encoder.load()
    report, database = Sync(), Database(catalogue.synced_catalogue(library.folder))
    with database.locked(lambda: progress("Waiting for another sync", 0, 0)):
        try:
            _start_copy(database.path)
            for vendor in (vendor for vendor in offered if not keys or vendor.key in keys):
                report.sources[vendor.title] = vendor.site
                _sync_vendor(vendor, database, encoder, report, progress)
        except OSError as error:
            raise MatseekError(
                f"Cannot write {error.filename or database.path}: {error.strerror}."
            ) from error
    return report


def _start_copy(path: Path) -> None:
    if not path.exists() and catalogue.CATALOGUE_FILE.exists():
        shutil.copyfile(catalogue.CATALOGUE_FILE, path.with_suffix(".part")).replace(path)
    for other in (other for other in path.parent.glob("*.sqlite") if other != path):
        other.unlink()


def _sync_vendor(
    vendor: "Vendor", database: Database, encoder: Encoder, report: Sync, progress: Progress
) -> None:
    from matseek.vendors.fetching import fetch_set
    from matseek.vendors.web import UnavailableError, Web

    with database.reading() as connection:
        known = {name for (name,) in connection.execute("SELECT folded_name FROM materials")}
    with Web(vendor.title) as web:
        listed: dict[str, Asset] = {}
        try:
            for asset in vendor.assets(web):
                listed[fold(asset.id)] = asset
                progress(f"Listing {vendor.title}", len(listed), 0)
        except MatseekError as error:
            report.failed[vendor.title] = str(error)
            return
        new = [asset for name, asset in listed.items() if name not in known]
        report.known += len(listed) - len(new)
        failures = 0
        for done, asset in enumerate(new):
            progress(f"Sampling {vendor.title}", done, len(new))
            try:
                with tempfile.TemporaryDirectory(prefix="matseek-") as scratch:
                    reading = fetch_set(
                        web, asset, vendor.samples(web, asset), 1, Path(scratch, asset.id), silent
                    )
            except MatseekError as error:
                report.failed[asset.id] = str(error)
                failures += isinstance(error, UnavailableError)
                if failures == _FAILURES_IN_A_ROW:
                    return
                continue
            failures = 0
            _insert(database, vendor, asset, embed(encoder, reading))
            report.added.append(asset.id)


def _insert(database: Database, vendor: "Vendor", asset: "Asset", embedding: Embedding) -> None:
    listing = {"source": vendor.title, "link": vendor.link(asset.id), "tags": asset.tags}
    with database.writing() as connection:
        material = insert_material(connection, asset.id, asset.id, embedding)
        connection.execute("UPDATE materials SET listing = ? WHERE id = ?", [json.dumps(listing), material])
