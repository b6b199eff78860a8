"""What each kind of job does, and what it tells the user."""

import shutil
import zipfile
from collections.abc import Sized
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from matseek.errors import MatseekError
from matseek.index.results import Skipped
from matseek.library import Library
from matseek.progress import Progress
from matseek.web.schemas import DownloadOrder, ExportOrder, Outcome

_SKIPS_SHOWN = 200


def pasted_folder(text: str) -> str:
    """A path as file managers copy it: bare, in quotes, or as a file: address."""
    folder = text.strip()
    if folder[:1] in "\"'" and folder[:1] == folder[-1:]:
        folder = folder[1:-1]
    if folder.startswith("file:///"):
        folder = url2pathname(urlsplit(folder).path)
    # The page cannot know the server's working directory.
    if "\0" in folder or not (folder.startswith("~") or Path(folder).is_absolute()):
        raise MatseekError(f'Give the folder\'s full path, such as {Path.home() / "Textures"}, not "{text}".')
    return folder


def index(library: Library, folder: str, progress: Progress, _scratch: Path) -> Outcome:
    report = library.add(folder, progress=progress)
    counts: dict[str, Sized] = {
        "updated": report.updated,
        "found in a new place": report.relinked,
        "unchanged": report.reused,
        "removed": report.removed,
        "offline": report.offline,
        "skipped": report.skipped,
    }
    summary = [f"{len(report.added):,} added", *(f"{len(of):,} {word}" for word, of in counts.items() if of)]
    notes = [*report.notes, *map(_why_skipped, report.skipped[:_SKIPS_SHOWN])]
    if report.skipped[_SKIPS_SHOWN:]:
        notes.append("`matseek index` lists the rest of what was skipped.")
    return Outcome(summary=", ".join(summary) + ".", notes=notes)


def _why_skipped(skipped: Skipped) -> str:
    return skipped.reason if str(skipped.path) in skipped.reason else f"{skipped.path}: {skipped.reason}"


def download(library: Library, order: DownloadOrder, progress: Progress, _scratch: Path) -> Outcome:
    got = library.get(order.name, resolution=order.resolution, progress=progress)
    return Outcome(
        summary=f"In your library at {got.resolution.upper()}. From {got.source}, under {got.license}.",
        material=got.name,
    )


def export(library: Library, order: ExportOrder, progress: Progress, scratch: Path) -> Outcome:
    """One file for the browser to save, so that no request chooses where the server writes."""
    loose = scratch / "files"
    written = library.export(**order.model_dump(), out=loose, progress=progress)
    if len(written.files) == 1:
        file = written.path.rename(scratch / written.path.name)
    else:
        file = scratch / f"{written.path.stem}_{written.format}.zip"
        with zipfile.ZipFile(file, "w") as archive:
            for each in written.files:
                archive.write(each, each.relative_to(loose))
    shutil.rmtree(loose)
    credit = "".join(
        f" {key.capitalize()}: {value}." for key, value in written.credit.items() if key != "link"
    )
    return Outcome(
        summary=f"{file.name}: a tile covers {written.size[0]:g} by {written.size[1]:g} m.{credit}",
        notes=list(written.notes),
        material=written.name,
        file=file.name,
    )
