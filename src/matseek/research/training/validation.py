"""Score a head on the material families and photos that training left out."""

from dataclasses import dataclass

import torch

from matseek.research.training.calibration import small_library
from matseek.research.training.trials import Trials


@dataclass(frozen=True)
class Validation:
    """Shares are per cent, and None where the run has no such queries. Each is of a query's first match."""

    render_queries: int
    render_top1: float | None
    render_top5: float | None
    careless_top1: float | None
    photo_queries: int
    photo_class: float | None  # it has the photo's class
    # How often it is shown as "no good match".
    right_renders_flagged: float | None
    right_photos_flagged: float | None
    wrong_photos_flagged: float | None
    no_material_flagged: float | None  # where the teacher sees no material at all
    # Among 30 materials drawn at random, where it is not flagged: how often it has the right class.
    small_library_trusted_class: float | None
    small_library_flagged_class: float | None
    # How well confidence tells a render from the same one searched without its family.
    missing_auroc: float | None


def validate(trials: Trials, midpoint: float) -> Validation:
    renders, photos, usual = trials.renders, trials.photos, ~trials.careless
    best = renders.scores.topk(min(5, renders.scores.shape[1]))
    found = trials.right_material.gather(1, best.indices)
    present, missing = best.values[usual, 0], renders.first(~trials.same_family)[0][usual]
    photo_scores, photo_right = photos.first()
    flagged, has_class = photo_scores < midpoint, trials.has_class
    few_scores, few_right = photos.first(small_library(photos))
    return Validation(
        render_queries=int(usual.sum()),
        render_top1=_percent(found[usual, 0]),
        render_top5=_percent(found[usual].any(dim=1)),
        careless_top1=_percent(found[trials.careless, 0]),
        photo_queries=len(has_class),
        photo_class=_percent(photo_right[has_class]),
        right_renders_flagged=_percent(present[found[usual, 0]] < midpoint),
        right_photos_flagged=_percent(flagged[photo_right]),
        wrong_photos_flagged=_percent(flagged[has_class & ~photo_right]),
        no_material_flagged=_percent(flagged[~has_class]),
        small_library_trusted_class=_percent(few_right[few_scores >= midpoint]),
        small_library_flagged_class=_percent(few_right[few_scores < midpoint]),
        missing_auroc=_percent((present[:, None] > missing).flatten()),
    )


def _percent(hits: torch.Tensor) -> float | None:
    return round(100 * float(hits.float().mean()), 1) if len(hits) else None
