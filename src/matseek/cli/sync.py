"""`matseek sync`."""

from typing import Annotated

import typer

from matseek.cli.options import JsonOption, ModelOption, open_library
from matseek.cli.output import counted, print_error, print_json, print_line, print_warnings
from matseek.cli.progress import ProgressBars


def sync(
    vendors: Annotated[
        list[str] | None, typer.Argument(metavar="VENDOR", help="ambientcg or polyhaven. Without one, both.")
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Bring the catalogue up to date.

    Only a small sample of each new material of ambientCG and Poly Haven is downloaded.
    """
    try:
        with ProgressBars() as progress:
            report = open_library(None, model=model).sync(vendors=vendors or (), progress=progress)
    except KeyboardInterrupt:
        print_warnings(["Stopped. What was added is kept: run the same command to carry on."])
        raise
    for name, reason in report.failed.items():
        print_error(reason if name in reason else f"{name}: {reason}")
    if as_json:
        failed = [{"name": name, "reason": reason} for name, reason in report.failed.items()]
        print_json({"added": report.added, "failed": failed})
    else:
        failures = f", {len(report.failed):,} failed" if report.failed else ""
        print_line(
            f"{counted(len(report.added), 'material')} added, {report.known:,} known{failures}.", bold=True
        )
        print_line(
            f"Materials from {' and '.join(f'{name} ({site})' for name, site in report.sources.items())}."
        )
    if report.failed:
        raise typer.Exit(1)
