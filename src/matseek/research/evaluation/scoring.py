"""From rankings to figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from matseek.research.evaluation.bench import Entry, QuerySet
from matseek.research.evaluation.intervals import bootstrap
from matseek.verdict import is_good

TOP = 5
_IOU_TOP = 3


@dataclass(frozen=True)
class Answer:
    """What the search said to one query."""

    ranking: Sequence[Entry]
    # Of the first match, and of the first outside the right material's family. None where there is none.
    confidence: float | None = None
    confidence_without: float | None = None


@dataclass(frozen=True)
class Score:
    """Shares are in per cent, and None where the set has no right answers of that kind."""

    name: str
    queries: int
    materials: int
    top1: float | None
    top5: float | None
    same_class: float | None  # the first match is of the right class
    flagged: float | None  # reported as having no good match
    missing_auroc: float | None  # how well confidence tells that the right material's family is absent
    class_iou: float | None  # the paper's T3IoU; see `overlap`
    category_iou: float | None
    missing: list[Path]  # listed folders that gave no material
    outcomes: dict[str, list[float | None]]  # of each query, from 0 to 1, under each share's name
    groups: list[str]  # equal for queries of one material

    def interval(self, metric: str) -> tuple[float, float] | None:
        return bootstrap(self.outcomes[metric], self.groups)

    def lead(self, other: "Score", metric: str) -> tuple[float, float] | None:
        """The interval of this share less that of another method on the same queries."""
        pairs = zip(self.outcomes[metric], other.outcomes[metric], strict=True)
        return bootstrap([None if a is None or b is None else a - b for a, b in pairs], self.groups)

    def text(self, metric: str, *, interval: bool = False) -> str:
        if (share := getattr(self, metric)) is None:
            return "-"
        bounds = self.interval(metric) if interval else None
        return f"{share:.1f} ({bounds[0]:.0f}-{bounds[1]:.0f})" if bounds else f"{share:.1f}"


def score_set(
    query_set: QuerySet, answers: Sequence[Answer], ranked: set[Entry], listed: Sequence[Entry]
) -> Score:
    classes = {entry.material_class for entry in listed} - {None}
    category_of = {entry.id: entry.category for entry in listed}
    metrics = ("top1", "top5", "same_class", "flagged", "missing_auroc", "class_iou", "category_iou")
    without = np.array([each.confidence_without for each in answers if each.confidence_without is not None])
    outcomes: dict[str, list[float | None]] = {metric: [] for metric in metrics}
    for query, answer in zip(query_set.queries, answers, strict=True):
        ids, first = [entry.id for entry in answer.ranking], answer.ranking[:_IOU_TOP]
        found: dict[str, float] = {}
        if answer.confidence is not None:
            found["flagged"] = not is_good(answer.confidence)
            if answer.confidence_without is not None:
                found["missing_auroc"] = float(np.mean(np.sign(answer.confidence - without)) + 1) / 2
        if query.material:
            found |= {"top1": query.material in ids[:1], "top5": query.material in ids[:TOP]}
        if query.material_class in classes:
            found["same_class"] = first[0].material_class == query.material_class
            found["class_iou"] = overlap([entry.material_class for entry in first], query.material_class)
        if category := category_of.get(query.material or ""):
            found["category_iou"] = overlap([entry.category for entry in first], category)
        for metric in metrics:
            outcomes[metric].append(float(found[metric]) if metric in found else None)
    return Score(
        name=query_set.name,
        queries=len(answers),
        materials=len(ranked),
        **{metric: _share(outcomes[metric]) for metric in metrics},
        missing=[entry.path for entry in listed if entry not in ranked],
        outcomes=outcomes,
        groups=[query.material or f"#{place}" for place, query in enumerate(query_set.queries)],
    )


def overlap(found: Sequence[str | None], right: str | None) -> float:
    """Intersection over union of the set of labels found and the set that holds the right one."""
    return len(set(found) & {right}) / len({*found, right})


def _share(outcomes: Sequence[float | None]) -> float | None:
    known = [outcome for outcome in outcomes if outcome is not None]
    return round(100 * sum(known) / len(known), 2) if known else None
