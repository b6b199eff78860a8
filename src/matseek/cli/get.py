"""`matseek get`."""

from typing import Annotated

import typer

from matseek.cli.options import JsonOption, LibraryOption, ModelOption, open_library
from matseek.cli.output import print_json, print_line, record_of
from matseek.cli.progress import ProgressBars


def get(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as Bricks066 or red_brick_03.")],
    resolution: Annotated[
        str, typer.Option(metavar="2k", help="1k, 2k, 4k, 8k, or more where offered.")
    ] = "2k",
    as_json: JsonOption = False,
    library: LibraryOption = None,
    model: ModelOption = None,
) -> None:
    """Download a material into your library.

    It may be any of ambientCG's or Poly Haven's.
    """
    with ProgressBars() as progress:
        got = open_library(library, model=model).get(name, resolution=resolution, progress=progress)
    if as_json:
        print_json(record_of(got, without="resolution"))
        return
    print_line(
        f"{'Added' if got.fetched else 'Already had'} {got.name} at {got.resolution}: {got.folder}", bold=True
    )
    print_line(f"From {got.source}, under {got.license}: {got.link}")
