"""`matseek index`."""

from typing import Annotated

import typer

from matseek.cli.options import (
    DeviceOption,
    JsonOption,
    LibraryOption,
    ModelOption,
    MountOption,
    RayOption,
    open_library,
)
from matseek.cli.output import counted, print_line, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.cli.report import print_report


def index(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="FOLDER", help="Texture folders. Without any, all that were added before."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Forget missing sets that would otherwise be kept as offline.")
    ] = False,
    device: DeviceOption = None,
    ray: RayOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Add or update texture folders.

    The files are read where they are and never changed.
    """
    try:
        with ProgressBars() as progress:
            materials = open_library(library, model=model, mounts=mount)
            report = materials.add(*folders or (), prune=prune, device=device, ray=ray, progress=progress)
    except KeyboardInterrupt:
        print_warnings(["Stopped. What was indexed is kept: run the same command to carry on."])
        raise
    if report.embedded and not as_json:
        place = f"{report.device}, on the Ray cluster" if ray else report.device
        print_line(f"Embedded {counted(report.embedded, 'material')} on {place}.", err=True)
    print_report(report, as_json=as_json)
