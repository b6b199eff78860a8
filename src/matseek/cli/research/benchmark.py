"""`matseek benchmark`."""

from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

import typer

from matseek.cli.options import JsonOption
from matseek.cli.output import print_json, print_line, print_table
from matseek.cli.progress import ProgressBars
from matseek.errors import MatseekError
from matseek.extras import needs_extra

if TYPE_CHECKING:
    from matseek.research.benchmarks.timing import Comparison

_FUNCTIONS = {
    "query": "searching:warm_query",
    "files": "searching:warm_files",
    "cold": "searching:cold_search",
    "questions": "asking:other_questions",
    "browse": "browsing:large_library",
    "http": "serving:over_http",
    "index": "indexing:indexing",
    "export": "exporting:export_glb",
    "render": "rendering:training_view",
}
_BESIDE_BLENDER = ("export", "render")
Group = StrEnum("Group", list(_FUNCTIONS))  # type: ignore[misc]


def benchmark(
    groups: Annotated[
        list[Group] | None,
        typer.Argument(metavar="GROUP", help=f"Only these of: {', '.join(_FUNCTIONS)}."),
    ] = None,
    blender_python: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, help="A Python with bpy: the peer of export and render."),
    ] = None,
    index_sets: Annotated[
        list[int] | None,
        typer.Option(metavar="N", min=1, help="Index N small sets, then again unchanged. May be repeated."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Time the main paths beside their peers, in one run."""
    possible = [group for group in _FUNCTIONS if blender_python or group not in _BESIDE_BLENDER]
    chosen = groups or ([] if index_sets else possible)
    if missing := [group for group in chosen if group not in possible]:
        raise MatseekError(
            f"The peer of {missing[0]} is Blender: name a Python with bpy by --blender-python."
        )
    for number, results in enumerate(_measured(list(chosen), blender_python, index_sets or [])):
        if as_json:
            for result in results:
                print_json(asdict(result) | {"ratio": result.ratio})
        else:
            if number:
                print_line()
            _print_results(results)


def _measured(
    groups: list[str], blender_python: Path | None, index_sets: list[int]
) -> "Iterator[list[Comparison]]":
    for group in dict.fromkeys(groups):
        with needs_extra("train"):
            measure = resolve_name(f"matseek.research.benchmarks.{_FUNCTIONS[group]}")
        yield measure(blender_python) if group in _BESIDE_BLENDER else measure()
    if index_sets:
        with needs_extra("train"):
            from matseek.research.benchmarks.reindexing import rerun
        with ProgressBars() as progress:
            results = [rerun(sets, progress=progress) for sets in index_sets]
        yield results


def _print_results(results: "list[Comparison]") -> None:
    header = ("Path", "Peer", "Ours (ms)", "Peer (ms)", "Times faster", "Our peak (MB)", "Peer's (MB)")
    rows = [
        (
            *(each.path, each.peer),
            *(f"{1000 * seconds:,.1f}" for seconds in (each.seconds, each.peer_seconds)),
            f"{each.ratio:,.2f}",
            *("-" if peak is None else f"{peak:,.0f}" for peak in (each.megabytes, each.peer_megabytes)),
        )
        for each in results
    ]
    print_table(header, rows, right=header[2:])
