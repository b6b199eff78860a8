"""Searches with what training left out, for calibration and validation."""

from dataclasses import dataclass

import torch

from matseek.research.sources import UNLABELLED
from matseek.research.training.examples import Examples, Lessons, places
from matseek.research.training.head import Head, class_logits

_NOTHING = -2
# The teacher is taken to see no material where its phrases fit worse than on this share of labelled photos.
_POOR_FIT = 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    """Queries against all materials."""

    scores: torch.Tensor  # queries x materials
    right_class: torch.Tensor  # the same, as bool
    signs: torch.Tensor  # what else bears on each query's confidence

    def first(self, allowed: torch.Tensor | None = None) -> tuple[torch.Tensor, torch.Tensor]:
        """Each query's best score among the allowed materials, and whether that one has the right class."""
        best = (self.scores if allowed is None else self.scores.masked_fill(~allowed, -1)).max(dim=1)
        return best.values, self.right_class.gather(1, best.indices[:, None])[:, 0]


@dataclass(frozen=True, eq=False)
class Trials:
    renders: Trial
    right_material: torch.Tensor  # renders x materials
    same_family: torch.Tensor
    careless: torch.Tensor  # which of the renders
    photos: Trial
    has_class: torch.Tensor  # which of the photos show any material


@torch.no_grad()
def run_trials(head: Head, examples: Examples, lessons: Lessons, phrases: torch.Tensor) -> Trials:
    materials = examples.one_pass(examples.of_kind("material"))
    vectors = head.material(examples.views[materials])
    classes = examples.label[materials]

    def trial(features: torch.Tensor, label: torch.Tensor) -> Trial:
        reading = head.read(features[:, None])
        return Trial((head.query(reading) @ vectors.T).amax(dim=1), label[:, None] == classes, reading.signs)

    rows, owners = examples.queries_of(places(examples.held_out & ~examples.of_kind("photo")))
    right = examples.identity[owners, None] == examples.identity[materials]
    shown = lessons.held_out & lessons.is_real
    labels = _labels(lessons, phrases)[shown]
    return Trials(
        renders=trial(examples.queries[rows], classes[right.int().argmax(dim=1)]),
        right_material=right,
        same_family=examples.family[owners, None] == examples.family[materials],
        careless=examples.of_kind("careless")[owners],
        photos=trial(lessons.features[shown], labels),
        has_class=labels != _NOTHING,
    )


def _labels(lessons: Lessons, phrases: torch.Tensor) -> torch.Tensor:
    """A photo's own, or else the teacher's, which may be _NOTHING."""
    fit, said = class_logits(lessons.answers.float() @ phrases.T).max(dim=1)
    labelled = lessons.label != UNLABELLED
    if (labelled & lessons.is_real).any():
        said[fit < fit[labelled & lessons.is_real].quantile(_POOR_FIT)] = _NOTHING
    return torch.where(labelled, lessons.label, said)
