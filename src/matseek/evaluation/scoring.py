"""From rankings to figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matseek.evaluation.bench import Entry, QuerySet

TOP = 5


@dataclass(frozen=True)
class Answer:
    """What the search said to one query."""

    ranking: Sequence[Entry]
    confident: bool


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
    missing: list[Path]  # listed folders that gave no material


def score_set(
    query_set: QuerySet, answers: Sequence[Answer], ranked: set[Entry], listed: Sequence[Entry]
) -> Score:
    pairs = list(zip(query_set.queries, answers, strict=True))
    named = [
        (query.material, [entry.id for entry in answer.ranking]) for query, answer in pairs if query.material
    ]
    classes = {entry.material_class for entry in listed} - {None}
    classed = [(query, answer) for query, answer in pairs if query.material_class in classes]
    return Score(
        name=query_set.name,
        queries=len(pairs),
        materials=len(ranked),
        top1=_share([right in ids[:1] for right, ids in named]),
        top5=_share([right in ids[:TOP] for right, ids in named]),
        same_class=_share(
            [answer.ranking[0].material_class == query.material_class for query, answer in classed]
        ),
        flagged=_share([not answer.confident for answer in answers]),
        missing=[entry.folder for entry in listed if entry not in ranked],
    )


def _share(outcomes: Sequence[bool]) -> float | None:
    return round(100 * sum(outcomes) / len(outcomes), 2) if outcomes else None
