"""Make searchable the vendors' materials that the built-in catalogue lacks."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matseek.catalogue import listed, open_catalogues
from matseek.catalogue.listing import insert_listed
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index.embedding import embed
from matseek.index.filtering import EVERYTHING
from matseek.index.names import fold
from matseek.index.reader import Index
from matseek.progress import Progress, silent
from matseek.vendors.fetching import all_vendors, fetch_set
from matseek.vendors.vendor import Asset, Vendor
from matseek.vendors.web import UnavailableError, Web

_FAILURES_IN_A_ROW = 3  # after which the service, and not a material, is taken to be at fault


@dataclass
class Sync:
    """What a sync did. It is complete only if `failed` is empty."""

    added: list[str] = field(default_factory=list)
    known: int = 0  # how many of the vendors' materials the catalogue had
    failed: dict[str, str] = field(default_factory=dict)  # a material's or vendor's name, to the reason
    sources: dict[str, str] = field(default_factory=dict)  # the vendors to credit, to their sites


def sync_catalogue(library: Path, encoder: Encoder, vendors: Sequence[str], progress: Progress) -> Sync:
    """Add to the catalogue of the default library in that folder what `vendors` (else all) have and it lacks.

    Each material is kept as soon as it is embedded, so another call carries on where this one stops.
    """
    offered = all_vendors()
    keys = {key.lower().replace(" ", "") for key in ([vendors] if isinstance(vendors, str) else vendors)}
    if unknown := keys - {vendor.key for vendor in offered}:
        raise MatseekError(f"The vendors are ambientcg and polyhaven, not {min(unknown)}.")
    built_in, synced = open_catalogues(library)
    if built_in.count_outdated(encoder.fingerprint):
        raise MatseekError("The built-in catalogue was made with another model, so it cannot be added to.")
    encoder.load()
    report, shipped = Sync(), set(listed(built_in.database.path))
    with synced.database.locked(lambda: progress("Waiting for another sync", 0, 0)):
        try:
            for vendor in (vendor for vendor in offered if not keys or vendor.key in keys):
                report.sources[vendor.title] = vendor.site
                _sync_vendor(vendor, shipped, synced, encoder, report, progress)
        except OSError as error:
            raise MatseekError(f"Cannot write {error.filename or library}: {error.strerror}.") from error
    return report


def _sync_vendor(
    vendor: Vendor, shipped: set[str], synced: Index, encoder: Encoder, report: Sync, progress: Progress
) -> None:
    with Web(vendor.title) as web:
        assets: dict[str, Asset] = {}
        try:
            for asset in vendor.assets(web):
                assets[fold(asset.id)] = asset
                progress(f"Listing {vendor.title}", len(assets), 0)
        except MatseekError as error:
            report.failed[vendor.title] = str(error)
            return
        wanted = [name for name in assets if name not in shipped]
        with synced.database.writing() as connection:
            # What an earlier model embedded is either embedded again below, or no longer needed.
            connection.execute(
                "DELETE FROM materials WHERE source = ? AND model != ?"
                " AND folded_name NOT IN (SELECT value FROM json_each(?))",
                [vendor.title, encoder.fingerprint, json.dumps(wanted)],
            )
        current = synced.replaces(wanted, EVERYTHING, encoder.fingerprint)
        new = [assets[name] for name in wanted if name not in current]
        report.known += len(assets) - len(new)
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
            embedding, link = embed(encoder, reading), vendor.link(asset.id)
            with synced.database.writing() as connection:
                connection.execute("DELETE FROM materials WHERE folded_name = ?", [fold(asset.id)])
                insert_listed(
                    connection, asset.id, embedding, source=vendor.title, link=link, tags=asset.tags
                )
            report.added.append(asset.id)
