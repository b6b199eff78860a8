"""`matseek benchmark`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import JsonOption
from matseek.cli.output import print_json, print_table
from matseek.cli.progress import ProgressBars
from matseek.extras import needs_extra


def benchmark(
    blender_python: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, help="A Python with bpy, to time Blender as a peer too."),
    ] = None,
    index_sets: Annotated[
        list[int] | None,
        typer.Option(metavar="N", min=1, help="Time only the indexing of N sets, twice. May be repeated."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Time the main paths beside their peers, in one run."""
    with needs_extra("train"):
        from matseek.benchmarks import exporting, indexing, rendering, searching, selecting, serving

    if index_sets:
        with ProgressBars() as progress:
            results = [indexing.rerun(sets, progress=progress) for sets in index_sets]
    else:
        results = [*searching.warm_query(), *searching.cold_search()]
        results += [*selecting.further_click(), *serving.over_http()]
        if blender_python:
            results += [*rendering.training_view(blender_python), *exporting.export_glb(blender_python)]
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
