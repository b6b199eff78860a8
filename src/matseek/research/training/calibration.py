"""Turn scores into confidence: the chance that a first match is the right kind of material."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from matseek.research.training.examples import Examples, places
from matseek.research.training.head import Head
from matseek.research.training.linear_parts import fit_ridge, some
from matseek.research.training.settings import Settings
from matseek.research.training.trials import Trial, Trials

_RIVAL_QUERIES = 8000
_SMALL_LIBRARY = 30
# Fewer queries cannot set a curve, and the usual slope and midpoint stand.
_ENOUGH_QUERIES = 50
_USUAL_SLOPE, _USUAL_MIDPOINT = 12.0, 0.5


@torch.no_grad()
def fit_rivals(head: Head, examples: Examples, settings: Settings) -> None:
    """Predict how much better than usual the wrong materials score. A plain surface is like very many."""
    materials = examples.one_pass(examples.of_kind("material"))
    rows, owners = examples.queries_of(places(~examples.held_out & ~examples.of_kind("photo")))
    chosen = some(torch.arange(len(rows)), _RIVAL_QUERIES)
    surfaces = head.read(examples.queries[rows[chosen], None]).surface
    scores = surfaces @ head.material(examples.views[materials])[:, : surfaces.shape[1]].T
    scores[examples.family[owners[chosen], None] == examples.family[materials]] = 0
    best = scores.amax(dim=1, keepdim=True)
    fit_ridge(head.rivals, surfaces, settings.rival_weight * (best - best.mean()), shrinkage=0.3)
    head.sureness.weight.zero_()


def calibrate(head: Head, trials: Trials) -> tuple[float, float]:
    """Fit the head's sureness, and give the slope and midpoint of confidence."""
    slope, midpoint, sureness = fit_confidence([trials.renders, trials.photos])
    with torch.no_grad():
        head.sureness.weight.copy_(sureness)
    return slope, midpoint


def fit_confidence(trials: Sequence[Trial]) -> tuple[float, float, torch.Tensor]:
    """The curve's slope and midpoint, and what each sign adds to a score.

    Each query searches all the materials, and a few at random, as in a library that lacks its surface.
    """
    signs = trials[0].signs
    usable = [trial for trial in trials if len(trial.scores) >= _ENOUGH_QUERIES]
    if not usable:
        return _USUAL_SLOPE, _USUAL_MIDPOINT, signs.new_zeros(signs.shape[1])
    rows = [row for trial in usable for row in _outcomes(trial)]
    scores, signs, right, weights = (torch.cat(column) for column in zip(*rows, strict=True))
    inputs = torch.column_stack([_USUAL_SLOPE * (scores - _USUAL_MIDPOINT), torch.ones_like(scores), signs])
    usual = torch.eye(inputs.shape[1])[0]
    fitted = usual.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = functional.binary_cross_entropy_with_logits(
            inputs @ fitted, right.float(), weights, reduction="sum"
        )
        value = value + (fitted - usual).square().sum() / len(scores) ** 0.5 / 10
        value.backward()
        return value

    optimiser.step(loss)
    found = fitted.detach()
    slope = _USUAL_SLOPE * max(float(found[0]), 0.1)
    return round(slope, 3), round(_USUAL_MIDPOINT - float(found[1]) / slope, 4), found[2:] / slope


def small_library(trial: Trial) -> torch.Tensor:
    """Other materials for each query."""
    draws = torch.rand(trial.scores.shape, generator=torch.Generator().manual_seed(0))
    return draws <= draws.kthvalue(min(_SMALL_LIBRARY, draws.shape[1]), keepdim=True).values


def _outcomes(trial: Trial) -> list[tuple[torch.Tensor, ...]]:
    weights = torch.full([len(trial.scores)], 1 / len(trial.scores))
    firsts = (trial.first(), trial.first(small_library(trial)))
    return [(scores, trial.signs, right, weights) for scores, right in firsts]
