"""`matseek search`."""

import os
import re
import sys
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matseek.cli.batches import listed_photos, with_folders_opened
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
from matseek.cli.search_regions import Described, Regions, Split, parse_box, parse_points
from matseek.errors import MatseekError
from matseek.workers.pool import THREADS, Workers

if TYPE_CHECKING:
    from matseek.index.results import Match
    from matseek.photos.region import Region


class SelectorName(StrEnum):
    MATERIAL = "material"
    SAM = "sam"


def search(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PHOTO", help="Photos, or folders of them.")
    ] = None,
    listed: Annotated[
        str | None,
        typer.Option("--from", metavar="FILE", help="Take photos' paths, one a line; - is standard input."),
    ] = None,
    point: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="Select all of the material at this pixel. May be repeated."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="Leave out the material at this pixel. May be repeated."),
    ] = None,
    selector: Annotated[
        SelectorName,
        typer.Option(
            metavar="material|sam",
            case_sensitive=False,
            help="What --point selects: the material, or with sam the object.",
        ),
    ] = SelectorName.MATERIAL,
    parts: Annotated[
        bool, typer.Option("--parts", help="Split the photo into its materials, and search for each.")
    ] = False,
    mask: Annotated[
        str | None, typer.Option(metavar="FILE", help="A picture that is white, or opaque, on the surface.")
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="A rectangle, in pixels of the upright photo.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Search by words, without a photo.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="Search for what looks like this material.")
    ] = None,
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
    """Find the materials closest to a photo.

    The surface is what --point, --parts, --mask or --box selects, or else the whole photo. In place of a
    photo, give --text or --like.
    """
    photos = with_folders_opened([*(paths or ()), *([] if listed is None else listed_photos(listed))], sheet)
    if text is not None and paths and all(map(_is_words, paths)):
        raise MatseekError(f'Put several words in quotes: --text "{" ".join([text, *paths])}".')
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

        drawing = Sheet(sheet, photos=photos, mask=mask, in_parts=parts)

    # One photo is spread over the cores; a batch gives each photo one.
    materials = open_library(library, model=model, mounts=mount, threads=1 if photos[1:] else None)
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


def _is_words(argument: str) -> bool:
    return bool(re.fullmatch(r"\w[\w ]*", argument)) and not os.path.lexists(argument)


def _search_photos(
    photos: list[str], regions: Regions, rank: "Callable[[Region], list[Match]]", answers: Answers
) -> int:
    """Answer for every photo that can be read, in order, and count the others."""

    def attempt(photo: str) -> "tuple[list[tuple[Described, list[Match]]], Split | None] | MatseekError":
        if os.path.isdir(photo):  # noqa: PTH112 (pathlib's may raise)
            return MatseekError(f"The folder {photo} has no photos, or may not be read.")
        try:
            found, split = regions.of(answers.library, photo)
        except MatseekError as error:
            return MatseekError(f"{error} To search by words, use --text.") if _is_words(photo) else error
        return [(each, rank(each[0])) for each in found], split

    def progress(stage: str, done: int, total: int) -> None:
        if not sys.stdout.isatty():  # on a terminal, the results themselves show progress
            bars(stage, 1 + done, 1 + total)

    failures = 0
    regions.prepare(answers.library)
    workers = Workers(1) if regions.selector == SelectorName.SAM else THREADS  # PyTorch takes every core
    with ProgressBars() as bars:
        # The first goes alone, so that the model is loaded, or fails to download, just once.
        outcomes = chain([attempt(photos[0])], workers.map(attempt, photos[1:], "Searching", progress))
        for outcome, photo in zip(outcomes, photos, strict=True):
            if isinstance(outcome, MatseekError):
                bars.clear()
                print_error(str(outcome) if photo in str(outcome) else f"{photo}: {outcome}")
                if answers.as_json:
                    print_json({"photo": photo, "error": str(outcome)})
                failures += 1
                continue
            ranked, split = outcome
            if split and answers.sheet:
                answers.sheet.add_overview(Path(photo).name, *split)
            for (region, described), matches in ranked:
                answers.add_region(photo, region, described, matches)
    return failures
