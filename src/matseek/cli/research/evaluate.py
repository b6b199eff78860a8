"""`matseek evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import JsonOption, ModelOption
from matseek.cli.output import print_warnings
from matseek.cli.progress import ProgressBars
from matseek.cli.research.options import CategoriesOption, file_argument
from matseek.cli.research.reports import print_comparison, print_score_json, print_scores
from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.research.evaluation.bench import Change, read_bench, set_names


def evaluate(
    folder: Annotated[Path, file_argument("FOLDER", "Texture sets, or a benchmark's folder.")],
    sets: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME", help="Score only this set of a benchmark. May be repeated."),
    ] = None,
    work: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where to keep the index between runs. By default, your cache folder."
        ),
    ] = None,
    gallery: Annotated[
        str | None,
        typer.Option(
            metavar="SPLIT[:N]", help="Rank only a benchmark's materials of this split, or N of them."
        ),
    ] = None,
    change: Annotated[Change | None, typer.Option(help="Do this to every query first.")] = None,
    categories: CategoriesOption = None,
    intervals: Annotated[bool, typer.Option("--intervals", help="Show 95% bootstrap intervals.")] = False,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Score the search on a benchmark, or on made-up photos of your materials, in per cent."""
    from matseek.research.evaluation.galleries import parse_gallery
    from matseek.research.evaluation.running import run_bench

    if not set_names(folder):
        if sets or gallery or categories:
            raise MatseekError(
                f"Those options are for a benchmark, and no folder in {folder} has a queries.csv."
            )
        _evaluate_materials(folder, model, work, change, intervals=intervals, as_json=as_json)
        return
    bench = read_bench(folder, sets, categories=categories)
    chosen = None if gallery is None else parse_gallery(gallery)
    rows = []
    with ProgressBars() as progress:
        for score in run_bench(
            bench, work=work, model=model, gallery=chosen, change=change, progress=progress
        ):
            progress.clear()
            print_warnings(
                f"{score.name}: {path} gave no material, so it was not ranked." for path in score.missing
            )
            if as_json:
                print_score_json(score)
            rows.append((score.name, score))
    if not as_json:
        print_scores(rows, intervals=intervals)


def _evaluate_materials(
    folder: Path,
    model: Path | None,
    work: Path | None,
    change: Change | None,
    *,
    intervals: bool,
    as_json: bool,
) -> None:
    with needs_extra("train"):
        from matseek.research.evaluation.comparing import compare_models
        from matseek.research.outputs import check_apart
        from matseek.research.sources import find_sources

    if work:
        check_apart(work, [folder])
    with ProgressBars() as progress:
        sources = find_sources(folder, progress=progress)
        sets = compare_models(sources.materials, model, work=work, change=change, progress=progress)
    print_warnings(f"Skipped: {reason}" for reason in sources.skipped)
    if as_json:
        for name, score in (each for scores in sets for each in scores.items()):
            print_score_json(score, model=name)
    else:
        print_comparison(sets, intervals=intervals)
