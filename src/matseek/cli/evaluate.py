"""`matseek evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import JsonOption, ModelOption
from matseek.cli.output import print_json, print_table, print_warnings
from matseek.cli.progress import ProgressBars

_TITLES = {"top1": "Top-1", "top5": "Top-5", "class": "Class", "no_good_match": "No good match"}


def evaluate(
    bench: Annotated[Path, typer.Argument(metavar="BENCH_DIR", help="The folder that holds materials.csv.")],
    sets: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME", help="Score only this set. May be repeated.")
    ] = None,
    work: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where to keep the index between runs. By default, your cache folder."
        ),
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Score the search on a retrieval benchmark, in per cent."""
    from matseek.evaluation.bench import read_bench
    from matseek.evaluation.running import run_bench

    rows = []
    with ProgressBars() as progress:
        for score in run_bench(read_bench(bench, sets), work=work, model=model, progress=progress):
            progress.clear()
            print_warnings(
                f"{score.name}: {folder} gave no material, so it was not ranked." for folder in score.missing
            )
            shares = dict(
                zip(_TITLES, (score.top1, score.top5, score.same_class, score.flagged), strict=True)
            )
            if as_json:
                print_json(
                    {"set": score.name, "queries": score.queries, "materials": score.materials, **shares}
                )
            figures = ("-" if share is None else f"{share:.1f}" for share in shares.values())
            rows.append((score.name, f"{score.queries:,}", f"{score.materials:,}", *figures))
    if not as_json:
        header = ("Set", "Queries", "Materials", *_TITLES.values())
        print_table(header, rows, right=header[1:])
