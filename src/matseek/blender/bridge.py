"""Do one job for the extension: `python -m matseek.blender.bridge FOLDER`.

The folder holds `request.json`, and receives `progress.txt`, `reply.json` and the files that the reply names.
"""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from PIL import ImageOps

from matseek import srgb
from matseek.errors import MatseekError
from matseek.index.results import Match
from matseek.library import Library
from matseek.photos.query import read_region
from matseek.selection.canvas import Canvas
from matseek.sheet.cards import region_picture
from matseek.verdict import confidence_text, has_good_match

PROTOCOL = 1  # as in the extension's jobs.py
_MATCHES = 6


def search(
    library: Library, folder: Path, photo: str, spot: list[float] | None, color: float
) -> dict[str, Any]:
    """`spot` is in shares of the upright photo's width and height, from its top left."""
    library.check_search(color=color)
    if spot is None:
        picture, region = Canvas(photo).picture, read_region(photo)
    else:
        selector = library.selector(photo)
        x, y = (min(int(share * side), side - 1) for share, side in zip(spot, selector.size, strict=True))
        picture, region = selector.picture, selector.region(selector.select((x, y)))
    # Blender is shown this copy: it reads no HEIC, and heeds neither EXIF rotation nor ICC profiles.
    picture.save(folder / "photo.jpg", quality=92)
    ImageOps.pad(region_picture(region), (256, 256)).save(folder / "region.png")
    matches = library.search_region(region, k=_MATCHES, color=color)
    for number, match in enumerate(matches):
        library.thumbnail(match.name).save(folder / f"{number}.png")
    return {
        "photo": folder / "photo.jpg",
        "region": folder / "region.png",
        "matches": [
            {"name": match.name, "caption": _caption(match), "thumbnail": folder / f"{number}.png"}
            for number, match in enumerate(matches)
        ],
        "good_match": has_good_match(matches),
        "tint": matches[0].tint,
        "notes": library.notices(),
    }


def _caption(match: Match) -> str:
    return f"{confidence_text(match.confidence)}, {'offline' if match.offline else match.source}"


def export(
    library: Library, folder: Path, name: str, resolution: str, tint: str | None, online: bool
) -> dict[str, Any]:
    def progress(stage: str, done: int, total: int) -> None:
        (folder / "progress.txt").write_text(stage + (f": {done:,} of {total:,}" if total else ""), "utf-8")

    if not online and library.to_download(name, resolution):
        raise MatseekError(
            f"{name} has to be downloaded. Tick Allow Online Access in Preferences > System > Network, "
            f"or run `matseek get {name} --resolution {resolution}`."
        )
    made = library.export(
        name, format="maps", out=folder, resolution=resolution, tint=tint, progress=progress
    )
    color = bytes.fromhex(tint) if tint else library.thumbnail(made.name).resize((1, 1)).tobytes()[:3]
    return {**asdict(made), "viewport_color": srgb.linear_color(color).tolist()}


def _answer(folder: Path) -> dict[str, Any]:
    request = json.loads((folder / "request.json").read_bytes())
    try:
        if request["protocol"] != PROTOCOL:
            raise MatseekError(
                "This extension is for another version of matseek. Run `matseek blender` for a new one."
            )
        job = search if request["job"] == "search" else export
        return job(Library(request["library"] or None), folder, **request["arguments"])
    except (MatseekError, OSError) as error:
        return {"error": str(error)}


if __name__ == "__main__":
    Path(sys.argv[1], "reply.json").write_text(json.dumps(_answer(Path(sys.argv[1])), default=os.fspath))
