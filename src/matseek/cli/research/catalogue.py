"""`matseek catalogue`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.catalogue import CATALOGUE_FILE
from matseek.cli.options import ModelOption
from matseek.cli.output import counted, print_line
from matseek.cli.progress import ProgressBars


def catalogue(
    materials: Annotated[
        Path, typer.Argument(metavar="MATERIALS_DIR", help="Holds manifest.csv and a folder for each source.")
    ],
    classes: Annotated[Path, typer.Argument(metavar="CLASSES_CSV", help="A table of id and class.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", show_default=False, help="Write here, not into the package.")
    ] = CATALOGUE_FILE,
    model: ModelOption = None,
) -> None:
    """Rebuild the built-in catalogue, as is needed after the model changes."""
    from matseek.research.catalogue.building import build_catalogue

    with ProgressBars() as progress:
        count = build_catalogue(materials, classes, out, model=model, progress=progress)
    print_line(f"Wrote {counted(count, 'material')} to {out} ({out.stat().st_size / 1e6:.1f} MB).")
