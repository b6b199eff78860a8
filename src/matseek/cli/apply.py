"""`matseek apply`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from matseek.cli.options import (
    JsonOption,
    LibraryOption,
    ModelOption,
    MountOption,
    OverwriteOption,
    SourceOption,
    open_library,
)
from matseek.cli.output import print_json, print_line, print_table, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.errors import MatseekError
from matseek.verdict import confidence_text

if TYPE_CHECKING:
    from matseek.applying import Assignment


def apply(
    file: Annotated[str, typer.Argument(metavar="MODEL", help="A .gltf or .glb file.")],
    photo: Annotated[
        str | None,
        typer.Argument(metavar="PHOTO", help="Take the materials from this, not the model's looks."),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="The .glb or .gltf to write. Without it, only print the assignment."
        ),
    ] = None,
    choices: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="PART=NAME", help="Give a part this material, or keep. May be repeated."
        ),
    ] = None,
    source: SourceOption = None,
    resolution: Annotated[str | None, typer.Option(metavar="2k", help="The most that textures have.")] = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Give each part of a glTF model a material from the library.

    Materials of the catalogue are downloaded. The model itself is never changed.
    """
    from matseek.applying import apply_materials

    with ProgressBars() as progress:
        applied = apply_materials(
            open_library(library, model=model, mounts=mount),
            file,
            photo,
            out=out,
            choices=_parse_choices(choices or []),
            source=source,
            resolution=resolution,
            overwrite=overwrite,
            progress=progress,
        )
    print_warnings(applied.notes)
    if as_json:
        print_json(asdict(applied))
        return
    header = ("#", "Part", "Had", "Gets", "Tint", "Confidence", "By", "UVs", "Next best")
    print_table(header, [*map(_row, applied.assignments)], right=("#", "Confidence"))
    if weak := [str(each.number) for each in applied.assignments if each.good_match is False]:
        parts = f"parts {', '.join(weak)}, which get" if weak[1:] else f"part {weak[0]}, which gets"
        print_line(f"There is no good match for {parts} the nearest.", fg="yellow")
    print_line("To change a part, add --set 1=NAME or --set 1=keep.")
    for credit in applied.credits:
        print_line(credit)
    done = f"Wrote {applied.path} and {applied.picture}." if out else "Nothing was written: add --out FILE."
    print_line(done, bold=True)


def _parse_choices(texts: list[str]) -> dict[str, str]:
    choices: dict[str, str] = {}
    for text in texts:
        part, _, name = (side.strip() for side in text.rpartition("="))
        if not part or not name:
            raise MatseekError(f"--set takes PART=NAME, such as 2=Wood049 or legs=keep, not {text}.")
        choices.pop(part, None)  # one that is said again counts from where it was said last
        choices[part] = name
    return choices


def _row(each: "Assignment") -> tuple[str, ...]:
    return (
        str(each.number),
        each.part,
        each.present,
        each.material or "(kept)",
        each.tint or "",
        "" if each.confidence is None else confidence_text(each.confidence),
        each.basis,
        "box" if each.box_projected else "own" if each.material else "",
        ", ".join(each.alternatives),
    )
