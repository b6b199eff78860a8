"""The commands of `matseek maintain` that measure what needs the project's training data."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import JsonOption, ModelOption
from matseek.cli.output import print_json, print_line, print_table
from matseek.cli.progress import ProgressBars
from matseek.cli.research.options import (
    BenchArgument,
    LabelsArgument,
    LightsOption,
    ManifestArgument,
    MeshesOption,
    RequiredBlenderOption,
    file_argument,
)
from matseek.extras import needs_extra

_SIZES = [1_000, 10_000, 20_000, 100_000, 1_000_000]
_Indexed = Annotated[Path, file_argument("LIBRARY", "Holds those materials under their own names.")]


def score_clicks(bench: BenchArgument, library: _Indexed) -> None:
    """Click the innermost pixel of each mask in the benchmark's `unseen` set."""
    with needs_extra("train"):
        from matseek.research.benchmarks.selecting import clicks

    print_line(clicks(bench, library))


def score_parts(
    bench: BenchArgument,
    meshes: MeshesOption,
    lights: LightsOption,
    keep: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to keep the rooms.")],
    blender_python: RequiredBlenderOption,
) -> None:
    """Split Cycles rooms of the benchmark's `unseen` materials, and count the large parts recovered."""
    with needs_extra("train"):
        from matseek.research.benchmarks.rooms import render_rooms
        from matseek.research.benchmarks.selecting import parts

    print_line(parts(render_rooms(keep, bench, meshes, lights, blender_python)))


def score_words(manifest: ManifestArgument, labels: LabelsArgument, library: _Indexed) -> None:
    """mAP@10 of the `unseen` materials' tags and categories, with their names hidden, beside SigLIP."""
    with needs_extra("train"):
        from matseek.research.benchmarks.wording import compare

    for line in compare(manifest, labels, library):
        print_line(line)


def time_scale(
    work: Annotated[Path, file_argument("WORK", "A work folder of `matseek train --preset full`.")],
    keep: Annotated[
        Path,
        typer.Option(metavar="DIR", file_okay=False, help="Where to keep the test's files: 5 KB a material."),
    ],
    sizes: Annotated[
        list[int] | None,
        typer.Option("--size", metavar="N", min=1000, help="Only this many materials. May be repeated."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Also draw time, memory and top-1 against size.")
    ] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Time search among up to a million materials, beside NumPy and FAISS's HNSW."""
    from matseek.encoder import Encoder

    with needs_extra("train"):
        from matseek.research.benchmarks import scale, scale_files

    encoder, sizes = Encoder(model), sorted(sizes or _SIZES)
    points: list[scale.Point] = []
    with ProgressBars() as progress:
        files = scale_files.Files(work, keep, encoder, progress)
        for done, size in enumerate(sizes):
            progress("Timing", done, len(sizes))
            points += scale.warm_search(files, encoder.fingerprint, size)
        cold = scale.cold_search(files, model, sizes[-1])
    if as_json:
        for result in (*map(asdict, points), asdict(cold)):
            print_json(result)
    else:
        header = ("Materials", "Queries", "Method", "ms", "MB", "Recall@10", "Top-1", "efSearch")
        rows = [
            (
                *(f"{each.materials:,}", each.queries, each.method, f"{1000 * each.seconds:.2f}"),
                *(
                    f"{each.megabytes:,.0f}",
                    f"{each.recall:.4f}",
                    f"{100 * each.top1:.1f}",
                    str(each.breadth or "-"),
                ),
            )
            for each in points
        ]
        print_table(header, rows, right=(header[0], *header[3:]))
        print_line(
            f"{cold.path}: {cold.seconds:.2f} s, {cold.megabytes:.0f} MB. "
            f"{cold.peer}: {cold.peer_seconds:.2f} s, {cold.peer_megabytes:.0f} MB. "
            f"Ratio: {1 / cold.ratio:.2f}."
        )
    if plot:
        scale.plot(points, plot)
