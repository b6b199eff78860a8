"""The options that several commands share, and the library that they name."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matseek.cli.output import print_warnings
from matseek.errors import MatseekError
from matseek.index.filtering import Filter

if TYPE_CHECKING:
    from matseek.library import Library

LibraryOption = Annotated[
    str | None,
    typer.Option(
        "--library", metavar="DIR", help="Use only this library, not your default one and the catalogue."
    ),
]
ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A folder with a trained model, or with DINOv2's weights."),
]
MountOption = Annotated[
    list[str] | None,
    typer.Option(
        "--mount",
        metavar="OLD=NEW",
        help="Look under NEW for files that were indexed under OLD. May be repeated.",
    ),
]
DeviceOption = Annotated[
    str | None,
    typer.Option(
        metavar="cpu|cuda",
        autocompletion=lambda: ["cpu", "cuda"],
        help="Where the model runs; by default, CUDA if present.",
    ),
]
RayOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on the Ray cluster at HOST:PORT, or auto."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace files that are in the way.")]
ClassOption = Annotated[
    str | None, typer.Option("--class", metavar="CLASS", help="Only this class, such as wood or fabric.")
]
SourceOption = Annotated[
    str | None,
    typer.Option(
        "--source",
        metavar="SOURCE",
        autocompletion=lambda: ["library", "ambientcg", "polyhaven"],
        help="Only library (yours), ambientcg or polyhaven.",
    ),
]
MinResolutionOption = Annotated[
    str | None, typer.Option("--min-resolution", metavar="SIZE", help="Only this large or more: 2k, or 2048.")
]


def open_library(
    folder: str | None,
    *,
    model: Path | None = None,
    mounts: list[str] | None = None,
    threads: int | None = None,
) -> "Library":
    from matseek.library import Library

    return Library(folder, model=model, mounts=dict(map(_split_mount, mounts or ())), threads=threads)


def existing_library(folder: str | None, **options: Any) -> "Library":
    """For a command that would not make one: a mistyped name must not pass for an empty library."""
    library = open_library(folder, **options)
    if folder is not None and not library.folder.exists():
        raise MatseekError(library.why_empty())
    return library


def parse_filter(material_class: str | None, source: str | None, min_resolution: str | None) -> Filter:
    pixels = None
    if min_resolution is not None:
        if not (size := re.fullmatch(r"(\d{1,6}) ?(k|px|)", min_resolution.strip().lower())):
            raise MatseekError(
                f"--min-resolution takes pixels or K, such as 2048 or 2k, not {min_resolution}."
            )
        pixels = int(size[1]) * (1024 if size[2] == "k" else 1)
    return Filter(material_class, source, pixels)


def print_notices(library: "Library", *, empty: bool) -> None:
    """A library's warnings; failing those, why a listing of it shows nothing."""
    print_warnings([library.why_empty()] if empty else library.notices())


def _split_mount(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise MatseekError(f"--mount takes OLD=NEW, such as /mnt/textures=T:/textures, not {text}.")
    return old, new
