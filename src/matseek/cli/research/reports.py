"""Scores and data sets, as the commands for researchers print them."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from matseek.cli.output import counted, print_json, print_line, print_table, print_warnings

if TYPE_CHECKING:
    from matseek.research.datasets.folder import Dataset
    from matseek.research.evaluation.scoring import Score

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


def print_score_json(score: "Score", **labels: str) -> None:
    counts = {"set": score.name, **labels, "queries": score.queries, "materials": score.materials}
    shares = {key: getattr(score, metric) for metric, (key, _) in _COLUMNS.items()}
    bounds = {key: score.interval(metric) for metric, (key, _) in _COLUMNS.items()}
    print_json(counts | shares | {"intervals": bounds})


def print_scores(rows: Sequence[tuple[str, "Score"]], *, intervals: bool) -> None:
    """A column that no row has a figure for is left out."""
    metrics = [each for each in _COLUMNS if any(getattr(score, each) is not None for _, score in rows)]
    header = ("Set", "Queries", "Materials", *(_COLUMNS[metric][1] for metric in metrics))
    lines = [
        (
            name,
            f"{score.queries:,}",
            f"{score.materials:,}",
            *(score.text(each, interval=intervals) for each in metrics),
        )
        for name, score in rows
    ]
    print_table(header, lines, right=header[1:])


def print_comparison(sets: list[dict[str, "Score"]], *, intervals: bool = False) -> None:
    from matseek.research.evaluation.comparing import verdict

    rows = [(f"{score.name}, {model}", score) for scores in sets for model, score in scores.items()]
    print_scores(rows, intervals=intervals)
    print_line()
    for scores in sets:
        if "yours" in scores:
            print_line(verdict(**scores))
    if all(score.name != "real photos" for _, score in rows):
        print_line("The photos are made up, by the renderer that trains. Real ones may score otherwise.")


def print_dataset(dataset: "Dataset") -> None:
    """A reason that many sources share is said once."""
    counts, example = Counter(dataset.skipped.values()), {why: name for name, why in dataset.skipped.items()}
    print_warnings(
        f"Skipped {example[reason]}{f' and {count - 1:,} more' if count > 1 else ''}: {reason}"
        for reason, count in counts.most_common()
    )
    print_line(
        f"{dataset.folder} holds {counted(dataset.pairs, 'pair')}, and a contact sheet to check them by."
    )
