"""`matseek evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import JsonOption, ModelOption
from matseek.cli.output import print_json, print_table, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.research.evaluation.bench import Change, read_bench

# Each metric's JSON key and title.
_COLUMNS = {
    "top1": ("top1", "Top-1"),
    "top5": ("top5", "Top-5"),
    "same_class": ("class", "Class"),
    "flagged": ("no_good_match", "No good match"),
    "missing_auroc": ("missing_auroc", "Missing AUROC"),
    "class_iou": ("class_iou", "Class IoU"),
    "category_iou": ("category_iou", "Category IoU"),
}

CategoriesOption = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Each material's id and its vendor's category.")
]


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
    gallery: Annotated[
        str | None,
        typer.Option(metavar="SPLIT[:N]", help="Rank only the materials of this split, or N of them."),
    ] = None,
    change: Annotated[Change | None, typer.Option(help="Do this to every query first.")] = None,
    categories: CategoriesOption = None,
    intervals: Annotated[bool, typer.Option("--intervals", help="Show 95% bootstrap intervals.")] = False,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Score the search on a retrieval benchmark, in per cent."""
    from matseek.research.evaluation.galleries import parse_gallery
    from matseek.research.evaluation.running import run_bench

    read = read_bench(bench, sets, categories=categories)
    chosen = None if gallery is None else parse_gallery(gallery)
    rows = []
    with ProgressBars() as progress:
        for score in run_bench(
            read, work=work, model=model, gallery=chosen, change=change, progress=progress
        ):
            progress.clear()
            print_warnings(
                f"{score.name}: {folder} gave no material, so it was not ranked." for folder in score.missing
            )
            if as_json:
                shares = {key: getattr(score, metric) for metric, (key, _) in _COLUMNS.items()}
                bounds = {key: score.interval(metric) for metric, (key, _) in _COLUMNS.items()}
                counts = {"set": score.name, "queries": score.queries, "materials": score.materials}
                print_json(counts | shares | {"intervals": bounds})
            figures = (score.text(metric, interval=intervals) for metric in _COLUMNS)
            rows.append((score.name, f"{score.queries:,}", f"{score.materials:,}", *figures))
    if not as_json:
        header = ("Set", "Queries", "Materials", *(title for _, title in _COLUMNS.values()))
        print_table(header, rows, right=header[1:])
