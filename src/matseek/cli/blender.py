"""`matseek blender`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import OverwriteOption
from matseek.cli.output import print_line


def blender(
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="Where to write it.")] = Path(
        "matseek-blender.zip"
    ),
    overwrite: OverwriteOption = False,
) -> None:
    """Build the extension for Blender 4.2 and newer."""
    from matseek.blender.building import build_extension
    from matseek.index.roots import absolute

    print_line(f"Wrote {build_extension(absolute(out), overwrite=overwrite)}.", bold=True)
    print_line("Drag it into Blender to install it. Then press N in the 3D view, and open the matseek tab.")
