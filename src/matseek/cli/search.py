"""`matseek search`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from matseek.cli.options import JsonOption, LibraryOption, ModelOption, MountOption, open_library
from matseek.cli.output import print_error, print_json, print_line, print_table, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.errors import MatseekError
from matseek.index.results import Match
from matseek.verdict import confidence_text, has_good_match


def search(
    photos: Annotated[list[str], typer.Argument(metavar="PHOTO", help="One or more photos.")],
    mask: Annotated[
        str | None, typer.Option(metavar="FILE", help="A picture that is white, or opaque, on the surface.")
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="A rectangle, in pixels of the upright photo.")
    ] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many matches to give.")] = 5,
    as_json: JsonOption = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Also draw each region beside its matches.")
    ] = None,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Rank materials by their likeness to a surface in a photo.

    Without --mask or --box, the whole photo is the surface.
    """
    from matseek.photos.query import read_region

    if mask is not None and box is not None:
        raise MatseekError("Give --mask or --box, not both.")
    edges = None if box is None else _parse_box(box)
    described: dict[str, Any] = {"kind": "whole"}
    if mask is not None:
        described = {"kind": "mask", "mask": mask}
    elif edges:
        described = {"kind": "box", "box": edges}
    drawing = None
    if sheet:
        from matseek.sheet import Sheet

        drawing = Sheet(sheet, photos=photos, mask=mask)

    answered = 0
    materials = open_library(library, model=model, mounts=mount)
    with ProgressBars() as progress:
        for done, photo in enumerate(photos):
            if done and not sys.stdout.isatty():  # on a terminal, the results themselves show progress
                progress("Searching", done, len(photos))
            try:
                region = read_region(photo, mask=mask, box=edges)
            except MatseekError as error:
                progress.clear()
                print_error(str(error) if photo in str(error) else f"{photo}: {error}")
                if as_json:
                    print_json({"photo": photo, "error": str(error)})
                continue
            matches = materials.search_region(region, k=k)
            if not answered:
                print_warnings(materials.notices())
            if as_json:
                print_json(_record(photo, described, matches))
            else:
                _print_matches(photo, matches, gap=answered > 0)
            if drawing:
                drawing.add(Path(photo).name, region, matches, materials.thumbnail)
            answered += 1
    if drawing and answered:
        drawing.save()
    if answered < len(photos):
        raise typer.Exit(1)


def _parse_box(text: str) -> list[int]:
    try:
        left, top, right, bottom = (round(float(edge)) for edge in text.split(","))
    except (ValueError, OverflowError):
        raise MatseekError(
            f"--box takes four numbers, X0,Y0,X1,Y1, such as 40,30,360,280, not {text}."
        ) from None
    return [left, top, right, bottom]


def _record(photo: str, region: dict[str, Any], matches: list[Match]) -> dict[str, Any]:
    return {
        "photo": photo,
        "region": region,
        "good_match": has_good_match(matches),
        "matches": [
            {
                "name": match.name,
                "score": match.score,
                "confidence": match.confidence,
                "class": match.material_class,
                "source": match.source,
                "link": match.link,
                "folder": match.folder,
                "offline": match.offline,
            }
            for match in matches
        ],
    }


def _print_matches(photo: str, matches: list[Match], *, gap: bool) -> None:
    if gap:
        print_line()
    print_line(photo, bold=True)
    if not has_good_match(matches):
        print_line("There is no good match. These are the nearest:", fg="yellow")
    rows = [
        (
            str(rank),
            match.name,
            f"{match.score:.3f}",
            confidence_text(match),
            match.material_class,
            ("(offline) " if match.offline else "") + str(match.folder or match.link or match.source),
        )
        for rank, match in enumerate(matches, 1)
    ]
    print_table(
        ("#", "Name", "Score", "Confidence", "Class", "Where"), rows, right=("#", "Score", "Confidence")
    )
