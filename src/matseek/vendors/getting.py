"""Download a material into a library's folder."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from matseek.errors import MatseekError
from matseek.index.database import Database
from matseek.index.reader import Index
from matseek.index.results import OWN_SOURCE, MaterialInfo
from matseek.progress import Progress

if TYPE_CHECKING:
    from matseek.vendors.vendor import Vendor

USUAL_SIZE = 2  # in K
_UNFINISHED = ".unfinished"  # among the downloads; a scan passes it over


@dataclass(frozen=True)
class Download:
    """A downloaded material, which is now in the library."""

    name: str  # as the library calls it
    folder: Path
    resolution: str
    source: str  # the vendor, to be credited wherever this is shown
    link: str
    license: str
    fetched: bool  # False if it was there already


def download(
    downloads: Path, catalogues: Sequence[Index], name: str, size: int, progress: Progress
) -> Download:
    """Put a material of ambientCG or Poly Haven, at `size` K, in VENDOR/ID/RESOLUTION under `downloads`."""
    from matseek.vendors.fetching import LICENCE, all_vendors
    from matseek.vendors.vendor import IDENTIFIER

    if not IDENTIFIER.fullmatch(name):
        raise MatseekError(f'"{name}" is not the name of a material of ambientCG or Poly Haven.')
    vendors = all_vendors()
    if listed := next(filter(None, (catalogue.info(name, "") for catalogue in catalogues)), None):
        name, vendors = listed.name, [vendor for vendor in vendors if vendor.title == listed.source]
    elif not re.fullmatch(r"[A-Za-z]+\d+[A-Za-z]?", name):  # unlike ambientCG's, so Poly Haven is asked first
        vendors.reverse()
    try:
        with Database(downloads / _UNFINISHED / "downloads").locked(
            lambda: progress("Waiting for another download", 0, 0)
        ):
            present = _present(downloads, vendors, name, size)
            vendor, folder = present or _install(downloads, vendors, name, size, progress)
    except OSError as error:
        raise MatseekError(f"Cannot write to {downloads}: {error.strerror}.") from error
    asset = folder.parent.name
    return Download(asset, folder, f"{size}k", vendor.title, vendor.link(asset), LICENCE, not present)


def to_download(downloads: Path, info: MaterialInfo, size: int | None) -> tuple[str, int] | None:
    """The id and size to get, if a material has no files or was got smaller than is now asked."""
    if info.source != OWN_SOURCE:
        return info.name, size or USUAL_SIZE
    if info.folder and info.folder.parent.parent.parent == downloads:
        sizes = [_size_of(path) for path in info.folder.parent.glob("*k")]
        if info.offline or (size and size > max(sizes, default=0)):
            return info.folder.parent.name, size or _size_of(info.folder) or USUAL_SIZE
    return None


def _size_of(folder: Path) -> int:
    return int(folder.name[:-1]) if folder.name[:-1].isdecimal() else 0


def _present(downloads: Path, vendors: list["Vendor"], name: str, size: int) -> tuple["Vendor", Path] | None:
    for vendor in vendors:
        for folder in downloads.glob(f"{vendor.key}/*/{size}k"):
            if folder.parent.name.lower() == name.lower() and any(folder.glob("*_color_*")):
                return vendor, folder
    return None


def _install(
    downloads: Path, vendors: list["Vendor"], name: str, size: int, progress: Progress
) -> tuple["Vendor", Path]:
    from matseek.vendors.fetching import fetch_set, write_side_car
    from matseek.vendors.web import Web

    for vendor in vendors:
        with Web(vendor.title) as web:
            progress(f"Asking {vendor.title}", 0, 0)
            if not (asset := vendor.asset(web, name)):
                continue
            draft = downloads / _UNFINISHED / f"{asset.id}_{size}k"
            fetch_set(web, asset, vendor.files(web, asset, size), size, draft, progress)
        write_side_car(draft, vendor, asset)
        folder = downloads / vendor.key / asset.id / f"{size}k"
        folder.parent.mkdir(parents=True, exist_ok=True)
        if folder.exists():  # without its colour map, but perhaps with files that the user has edited
            shutil.copytree(folder, draft, dirs_exist_ok=True)
            shutil.rmtree(folder)
        return vendor, draft.rename(folder)
    raise MatseekError(f'No material of {" or ".join(vendor.title for vendor in vendors)} is named "{name}".')
