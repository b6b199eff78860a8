"""The options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from matseek.errors import MatseekError

if TYPE_CHECKING:
    from matseek.library import Library

LibraryOption = Annotated[
    str | None,
    typer.Option(
        "--library", metavar="DIR", help="Use only this library, not your default one and the catalogue."
    ),
]
ModelOption = Annotated[
    str | None,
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
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def open_library(
    folder: str | None, *, model: str | None = None, mounts: list[str] | None = None
) -> "Library":
    from matseek.library import Library

    return Library(folder, model=model, mounts=dict(map(_split_mount, mounts or ())))


def _split_mount(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise MatseekError(f"--mount takes OLD=NEW, such as /mnt/textures=T:/textures, not {text}.")
    return old, new
