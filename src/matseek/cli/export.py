"""`matseek export`."""

from dataclasses import asdict
from typing import Annotated

import typer

from matseek.cli.options import (
    JsonOption,
    LibraryOption,
    ModelOption,
    MountOption,
    OverwriteOption,
    open_library,
)
from matseek.cli.output import counted, print_json, print_line, print_warnings
from matseek.cli.progress import ProgressBars


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A material, as a search names it.")],
    format: Annotated[
        str, typer.Option(metavar="KIND", help="One of mtlx, gltf, glb, usd, unreal, unity and maps.")
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write into.")],
    resolution: Annotated[
        str | None,
        typer.Option(
            metavar="2k", help="The most to write. Without it, the largest at hand; 2k to download."
        ),
    ] = None,
    surface: Annotated[
        str | None, typer.Option(metavar="W[xH]", help="Tile for a surface of so many metres.")
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="W[xH]", help="The metres that one tile covers, if you know better.")
    ] = None,
    tint: Annotated[
        str | None,
        typer.Option(metavar="COLOUR", help="Give it this colour, such as c08040 or a search's tint."),
    ] = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Write a material as MaterialX, glTF, USD or an engine's textures.

    A material of the catalogue is downloaded first.
    """
    with ProgressBars() as progress:
        written = open_library(library, model=model, mounts=mount).export(
            name,
            format=format,
            out=out,
            resolution=resolution,
            surface=surface,
            size=size,
            tint=tint,
            overwrite=overwrite,
            progress=progress,
        )
    print_warnings(written.notes)
    if as_json:
        print_json(asdict(written))
        return
    others = f" and {counted(len(written.files) - 1, 'file')} beside it" if written.files[1:] else ""
    print_line(f"Wrote {written.path}{others}.", bold=True)
    print_line(
        f"A tile covers {written.size[0]:g} x {written.size[1]:g} m, "
        f"and repeats {written.tiling[0]:.4g} x {written.tiling[1]:.4g} times."
    )
    if written.credit:
        print_line("  ".join(f"{key.capitalize()}: {value}" for key, value in written.credit.items()))
