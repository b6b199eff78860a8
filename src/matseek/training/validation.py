"""Score a head on the material families and photo sources that training left out."""

from dataclasses import dataclass

import torch

from matseek.errors import MatseekError
from matseek.training.examples import Examples, places
from matseek.training.head import Head
from matseek.training.sources import UNLABELLED

_FLAGGED_SHARE = 0.1
_LOGIT_OF_SURE = 3.0


@dataclass(frozen=True)
class Validation:
    """Shares are per cent, and None where the run has no such queries."""

    render_queries: int
    render_top1: float | None  # renders of left-out materials, ranked against all materials
    render_top5: float | None
    photo_queries: int
    photo_top1: float | None  # left-out photos, against all materials and those photos as textures
    photo_class: float | None  # the first material has the photo's class; the mean over classes
    confidence_slope: float
    confidence_midpoint: float


@torch.no_grad()
def validate(head: Head, examples: Examples) -> Validation:
    """Also sets the scale of confidence: 0.5 at the score that nine in ten right answers to photos reach,
    and 0.95 at the median score of right answers to renders."""
    head.eval()
    left_out = places(examples.held_out)
    materials = _one_pass(examples, places(~examples.is_photo & ~examples.is_variant))
    gallery = torch.cat([materials, _one_pass(examples, left_out[examples.is_photo[left_out]])])
    vectors = head.embed(examples.views[gallery], region=False)

    def scores(rows: torch.Tensor) -> torch.Tensor:
        return head.embed(examples.queries[rows, None], region=True) @ vectors.T

    rows, owners = examples.queries_of(left_out[~examples.is_photo[left_out]])
    if not len(rows):
        raise MatseekError("No material is left out for validation: raise validation_share or add materials.")
    best = scores(rows)[:, : len(materials)].topk(min(5, len(materials)))
    found = examples.identity[materials[best.indices]] == examples.identity[owners, None]
    render_scores = best.values[:, 0][found[:, 0]] if found[:, 0].any() else best.values[:, 0]

    rows, owners = examples.real_queries_of(left_out)
    photo_scores = scores(rows)
    photo_found = examples.identity[gallery[photo_scores.argmax(dim=1)]] == examples.identity[owners]
    first = photo_scores[:, : len(materials)].max(dim=1)
    labels = examples.label[owners]
    right_class = examples.label[materials[first.indices]] == labels
    by_class = [
        right_class[labels == label].float().mean() for label in labels.unique() if label != UNLABELLED
    ]

    midpoint = (first.values[right_class] if right_class.any() else render_scores).quantile(_FLAGGED_SHARE)
    return Validation(
        render_queries=len(found),
        render_top1=_percent(found[:, 0]),
        render_top5=_percent(found.any(dim=1)),
        photo_queries=len(rows),
        photo_top1=_percent(photo_found),
        photo_class=_percent(torch.tensor(by_class)),
        confidence_slope=round(_LOGIT_OF_SURE / max(float(render_scores.median() - midpoint), 0.05), 3),
        confidence_midpoint=round(float(midpoint), 4),
    )


def _one_pass(examples: Examples, subjects: torch.Tensor) -> torch.Tensor:
    by_identity = dict(zip(examples.identity[subjects].tolist(), subjects.tolist(), strict=True))
    return torch.tensor(list(by_identity.values()), dtype=torch.long)


def _percent(hits: torch.Tensor) -> float | None:
    return round(100 * float(hits.float().mean()), 1) if len(hits) else None
