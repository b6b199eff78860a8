"""`matseek search`."""

import sys
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matseek.cli.options import (
    ClassOption,
    JsonOption,
    LibraryOption,
    MinResolutionOption,
    ModelOption,
    MountOption,
    SourceOption,
    open_library,
    parse_filter,
)
from matseek.cli.output import print_error, print_json, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.cli.search_output import Answers
from matseek.cli.search_regions import Regions, parse_box, parse_points
from matseek.errors import MatseekError

if TYPE_CHECKING:
    from matseek.index.results import Match
    from matseek.photos.region import Region


class SelectorName(StrEnum):
    MATERIAL = "material"
    SAM = "sam"


def search(
    photos: Annotated[list[str] | None, typer.Argument(metavar="PHOTO", help="One or more photos.")] = None,
    point: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="Select all of the material at this pixel. May be repeated."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="Take the material at this pixel out of that. May be repeated."),
    ] = None,
    selector: Annotated[
        SelectorName, typer.Option(case_sensitive=False, help="What --point selects; sam takes the object.")
    ] = SelectorName.MATERIAL,
    parts: Annotated[bool, typer.Option("--parts", help="Split the photo into its materials.")] = False,
    mask: Annotated[
        str | None, typer.Option(metavar="FILE", help="A picture that is white, or opaque, on the surface.")
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="A rectangle, in pixels of the upright photo.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Search by words, without a photo.")
    ] = None,
    like: Annotated[str | None, typer.Option(metavar="NAME", help="Find a material's neighbours.")] = None,
    color_weight: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="How much colour counts: 1, or down to 0 for the pattern alone."),
    ] = None,
    material_class: ClassOption = None,
    source: SourceOption = None,
    min_resolution: MinResolutionOption = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many matches to give.")] = 5,
    as_json: JsonOption = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Also draw each region beside its matches.")
    ] = None,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Rank materials by their likeness to a surface in a photo, to words, or to another material.

    Without --point, --parts, --mask or --box, the whole photo is the surface.
    """
    subject = _only_one({"a photo": photos or None, "--text": text, "--like": like})
    way = _only_one({"--point": point or None, "--parts": parts or None, "--mask": mask, "--box": box})
    if not subject:
        raise MatseekError("Give a photo, --text WORDS or --like NAME.")
    if not photos and (way or color_weight is not None):
        raise MatseekError(f"{way or '--color-weight'} needs a photo; it does not go with {subject}.")
    if not point and (exclude or selector is SelectorName.SAM):
        raise MatseekError(f"{'--exclude' if exclude else '--selector'} needs a --point on the surface.")
    regions = Regions(
        mask,
        parse_box(box),
        parse_points("--point", point),
        parse_points("--exclude", exclude),
        selector,
        parts,
    )
    only = parse_filter(material_class, source, min_resolution)
    color = 1.0 if color_weight is None else color_weight
    drawing = None
    if sheet:
        from matseek.sheet import Sheet

        drawing = Sheet(sheet, photos=photos or (), mask=mask, in_parts=parts)

    materials = open_library(library, model=model, mounts=mount)
    materials.check_search(k=k, only=only, color=color)
    answers = Answers(materials, as_json, drawing)
    failures = 0
    if text is not None:
        answers.add(f'"{text}"', {"text": text}, materials.search_text(text, k=k, only=only), None)
        print_warnings(materials.text_notices())
    elif like is not None:
        matches, name = materials.search_like(like, k=k, only=only), materials.info(like).name
        answers.add(f"Like {name}", {"like": name}, matches, materials.thumbnail(name))
    elif photos:
        rank = partial(materials.search_region, k=k, only=only, color=color)
        failures = _search_photos(photos, regions, rank, answers)
    if drawing and answers.count:
        drawing.save()
    if failures:
        raise typer.Exit(1)


def _only_one(choices: dict[str, Any]) -> str | None:
    given = [name for name, value in choices.items() if value is not None]
    if len(given) > 1:
        raise MatseekError(f"Give {given[0]} or {given[1]}, not both.")
    return given[0] if given else None


def _search_photos(
    photos: list[str], regions: Regions, rank: "Callable[[Region], list[Match]]", answers: Answers
) -> int:
    """Answer for every photo that can be read, and count the others."""
    failures = 0
    regions.prepare(answers.library)
    with ProgressBars() as progress:
        for done, photo in enumerate(photos):
            if done and not sys.stdout.isatty():  # on a terminal, the results themselves show progress
                progress("Searching", done, len(photos))
            try:
                found, split = regions.of(answers.library, photo)
            except MatseekError as error:
                progress.clear()
                print_error(str(error) if photo in str(error) else f"{photo}: {error}")
                if answers.as_json:
                    print_json({"photo": photo, "error": str(error)})
                failures += 1
                continue
            if split and answers.sheet:
                answers.sheet.add_overview(Path(photo).name, *split)
            for region, described in found:
                answers.add_region(photo, region, described, rank(region))
    return failures
