"""Download a material and add it to a library."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from matseek.catalogue import current_catalogue
from matseek.errors import MatseekError
from matseek.index.database import Database
from matseek.index.reader import Index
from matseek.index.results import OWN_SOURCE, MaterialInfo
from matseek.progress import Progress, silent

if TYPE_CHECKING:
    from matseek.library import Library
    from matseek.vendors.vendor import Vendor

USUAL_RESOLUTION = "2k"
DOWNLOADS = "downloads"  # in the library's folder: VENDOR/ID/RESOLUTION
_UNFINISHED = ".unfinished"  # in that one; a scan passes it over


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


def parse_resolution(resolution: str) -> int:
    """In K, from 2k, 2K or 2048."""
    if found := re.fullmatch(r"([1-9]\d?)[kK]|(1024|2048|4096|8192|16384)", str(resolution).strip()):
        return int(found[1]) if found[1] else int(found[2]) // 1024
    raise MatseekError(f"The resolution is written as 1k, 2k, 4k or 8k, not {resolution}.")


def get_material(
    library: "Library", name: str, *, resolution: str = USUAL_RESOLUTION, progress: Progress | None = None
) -> Download:
    """Download a material of ambientCG or Poly Haven into the library's folder, and index it."""
    from matseek.vendors.fetching import LICENCE, all_vendors
    from matseek.vendors.vendor import IDENTIFIER

    size, progress, downloads = parse_resolution(resolution), progress or silent, library.folder / DOWNLOADS
    if not IDENTIFIER.fullmatch(name):
        raise MatseekError(f'"{name}" is not the name of a material of ambientCG or Poly Haven.')
    vendors = all_vendors()
    if listed := Index(current_catalogue(library.folder)).info(name, ""):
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
    owned = _index(library, folder.parent, progress)
    return Download(owned, folder, f"{size}k", vendor.title, vendor.link(asset), LICENCE, not present)


def to_download(library: "Library", name: str, resolution: str | None) -> tuple[str, str] | None:
    """The id and resolution to get, if a material has no files or was got smaller than is now asked."""
    info = library.info(name)
    if info.source != OWN_SOURCE:
        return info.name, resolution or USUAL_RESOLUTION
    if info.folder and info.folder.parent.parent.parent == library.folder / DOWNLOADS:
        sizes = [int(path.name[:-1]) for path in info.folder.parent.glob("*k") if path.name[:-1].isdecimal()]
        if info.offline or (resolution and parse_resolution(resolution) > max(sizes, default=0)):
            return info.folder.parent.name, resolution or info.folder.name
    return None


def with_files(library: "Library", name: str, resolution: str | None, progress: Progress) -> MaterialInfo:
    """A material whose files are at hand, downloaded now if need be."""
    if wanted := to_download(library, name, resolution):
        name = get_material(library, wanted[0], resolution=wanted[1], progress=progress).name
    if (info := library.info(name)).offline:
        raise MatseekError(
            f"The files of {info.name} cannot be reached: {info.folder}. Is the drive connected?"
        )
    return info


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
        if folder.exists():  # without its colour map
            shutil.rmtree(folder)
        return vendor, draft.rename(folder)
    raise MatseekError(f'No material of {" or ".join(vendor.title for vendor in vendors)} is named "{name}".')


def _index(library: "Library", home: Path, progress: Progress) -> str:
    """The library's name for the material in a folder: the folder's own, unless that was taken."""
    report = library.add(library.folder / DOWNLOADS, progress=progress)
    names = [*report.added, *report.updated, *report.relinked, *report.reused]
    for name in sorted(names, key=lambda name: not name.startswith(home.name)):
        if (folder := library.info(name).folder) and folder.parent == home:
            return name
    reasons = [skipped.reason for skipped in report.skipped if skipped.path.is_relative_to(home)]
    raise MatseekError(f"{home} could not be added to the library. {' '.join(reasons)}".strip())
