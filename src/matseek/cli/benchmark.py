"""`matseek benchmark`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import JsonOption
from matseek.cli.output import print_json, print_table
from matseek.extras import needs_extra


def benchmark(
    blender_python: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, help="A Python with bpy, to time rendering beside Cycles."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Time searching and rendering beside their peers, in one run."""
    with needs_extra("train"):
        from matseek.benchmarks import rendering, searching

    results = [*searching.warm_query(), *searching.cold_search()]
    if blender_python:
        results += rendering.training_view(blender_python)
    if as_json:
        for result in results:
            print_json(asdict(result) | {"ratio": result.ratio})
        return
    header = ("Path", "Peer", "Ours (ms)", "Peer (ms)", "Times faster", "Our peak (MB)", "Peer's (MB)")
    rows = [
        (
            *(each.path, each.peer),
            *(f"{value:,.1f}" for value in (1000 * each.seconds, 1000 * each.peer_seconds, each.ratio)),
            *("-" if peak is None else f"{peak:,.0f}" for peak in (each.megabytes, each.peer_megabytes)),
        )
        for each in results
    ]
    print_table(header, rows, right=header[2:])
