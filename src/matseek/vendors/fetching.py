"""From a service's files to a folder that holds one readable texture set, and nothing else."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from matseek.encoder import MATERIAL_SIDE
from matseek.errors import MatseekError
from matseek.materials.archives import open_member
from matseek.materials.files import suffix_of
from matseek.materials.reading import Reading, read_material
from matseek.materials.scanning import scan
from matseek.materials.texture_set import ROLES
from matseek.progress import Progress
from matseek.vendors.ambientcg import AmbientCG
from matseek.vendors.polyhaven import PolyHaven
from matseek.vendors.vendor import Asset, Vendor, map_name
from matseek.vendors.web import RemoteFile, Web

LICENCE = "CC0-1.0"


def all_vendors() -> list[Vendor]:
    return [AmbientCG(), PolyHaven()]


def fetch_set(
    web: Web, asset: Asset, files: Sequence[RemoteFile], resolution: int, folder: Path, progress: Progress
) -> Reading:
    """Download into `folder`, where an interrupted call leaves what the next can go on from."""
    folder.mkdir(parents=True, exist_ok=True)
    stage, total, done = f"Downloading {asset.id}, kB", sum(file.size or 0 for file in files), 0
    for file in files:

        def received(count: int, before: int = done) -> None:
            progress(stage, (before + count) // 1000, total // 1000)

        done += web.download(file, folder, received).stat().st_size
    try:
        names = [file.name for file in files]
        if names and suffix_of(names[0]) == "zip":
            names = _unpack(folder, names[0], asset.id, resolution)
        for leftover in (path for path in folder.iterdir() if path.name not in names):
            leftover.unlink()
        sets = scan(folder).sets
        if len(sets) != 1:
            raise MatseekError("It has no colour map.")
        return read_material(folder, sets[0], max_side=MATERIAL_SIDE)
    except MatseekError as error:
        shutil.rmtree(folder)
        cause = str(error).replace(str(folder / "_")[:-1], "")
        raise MatseekError(f"The download of {asset.id} cannot be used. {cause}") from error


def write_side_car(folder: Path, vendor: Vendor, asset: Asset) -> None:
    """In the shape of Poly Haven's own, which indexing reads, with the credit that exports carry."""
    record = {
        "id": asset.id,
        "name": asset.title,
        "tags": asset.tags,
        "dimensions": asset.size and [round(1000 * side, 3) for side in asset.size],
        "source": vendor.title,
        "link": vendor.link(asset.id),
        "license": LICENCE,
        "authors": asset.authors,
    }
    (folder / f"{asset.id}.json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def _unpack(folder: Path, archive: str, asset: str, resolution: int) -> list[str]:
    """Take out the maps in use, under names of our own: no path in the archive is ever written to."""
    found = scan(folder)
    if found.unreadable:
        raise MatseekError("It is not a sound zip archive.")
    sets = [each for each in found.sets if each.maps["color"].member]
    if not sets:
        raise MatseekError("Its archive has no colour map.")
    chosen = max(sets, key=lambda each: (each.name == asset, len(each.maps))).finest()
    names = []
    for role, source in chosen.maps.items():
        if role not in ROLES or not source.member or (source.channel and role != "color"):
            continue
        word = "gloss" if source.inverted else role
        if role == "normal":
            word += "_dx" if (source.convention or chosen.usual_convention) == "directx" else "_gl"
        names.append(map_name(asset, word, resolution, suffix_of(source.member)))
        try:
            with (
                open_member(folder / archive, source.member) as packed,
                (folder / names[-1]).open("wb") as file,
            ):
                shutil.copyfileobj(packed, file)  # which checks the member's CRC
        except OSError as error:
            if error.errno:  # the disk's fault, so the archive is worth keeping
                raise
            raise MatseekError(f"Cannot unpack it: {error}.") from error
    return names
