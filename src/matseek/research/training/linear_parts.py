"""Fit the parts of the head that describe a surface and have a closed form."""

from itertools import combinations_with_replacement

import torch
from torch import nn

from matseek.encoder.color_statistics import MEDIAN_COLOR
from matseek.encoder.features import FEATURES
from matseek.encoder.trunk_spec import TRUNK_FEATURES
from matseek.research.training.examples import Examples, places
from matseek.research.training.head import PART, SEMANTIC, SURFACE, Head
from matseek.research.training.settings import Settings

_SAMPLE = 20_000
_PRINCIPAL_AXES = 1200
_CHUNK = 4096
_COLOR_AXES = 8
_VIEW_SHRINKAGE = 3.0


@torch.no_grad()
def fit_standardisation(head: Head, examples: Examples) -> None:
    rows, _ = examples.queries_of(examples.training)
    sample = examples.queries[some(rows, _SAMPLE)].float()
    head.mean.copy_(sample.mean(dim=0))
    head.spread.copy_(sample.std(dim=0) + 1e-3)


@torch.no_grad()
def fit_look(head: Head, examples: Examples, settings: Settings) -> None:
    """From the late features alone, so that what the trunk knows of real photos survives."""
    rows, owners = examples.queries_of(places(examples.of_kind("photo") & ~examples.held_out))
    surfaces = semantic(head, examples.views[some(examples.training, _SAMPLE)]).mean(dim=1)
    changes = semantic(head, examples.queries[rows]) - semantic(head, examples.views[owners]).mean(dim=1)
    axes, _ = _telling_axes(surfaces, changes, settings.look_shrinkage * changes.square().mean())
    head.look.weight.copy_(axes.T)


@torch.no_grad()
def fit_discriminant(head: Head, examples: Examples, settings: Settings) -> None:
    """From all features: compare a query with the one that a material's views predict."""
    rows, owners = examples.queries_of(examples.training)
    basis = _principal_axes(head, examples, rows)
    views = _projected(head, examples.views, basis).mean(dim=1)
    queries, own = _projected(head, examples.queries[rows], basis), views[owners]

    identity = torch.eye(basis.shape[1])
    shift = torch.linalg.solve(own.T @ own + _VIEW_SHRINKAGE * len(own) * identity, own.T @ (queries - own))
    prediction = identity + shift
    expected = views @ prediction
    offset = (queries - expected[owners]).mean(dim=0)
    expected += offset

    surfaces = expected[examples.training]
    axes, spread = _telling_axes(surfaces, queries - expected[owners], settings.discriminant_shrinkage)
    # Axes that are mostly noise fade out, and the few strongest do not rule.
    axes = axes * (spread / (1 + spread)).sqrt() * spread**-0.15
    centre = surfaces.mean(dim=0)
    _set_linear(head.region_discriminant, basis @ axes, -centre @ axes)
    _set_linear(head.material_discriminant, basis @ prediction @ axes, (offset - centre) @ axes)


@torch.no_grad()
def fit_packing(head: Head, examples: Examples) -> None:
    """The three parts say much the same, so their principal axes hold them in less room."""
    chunks = some(examples.training, _SAMPLE).split(_CHUNK)
    parts = torch.cat([head.parts(head.standardise(examples.views[each]), region=False) for each in chunks])
    head.packing.weight.copy_(torch.linalg.eigh(parts.T @ parts).eigenvectors[:, -SURFACE:].T)


@torch.no_grad()
def fit_color_blindness(head: Head, examples: Examples) -> None:
    """Remove the directions of a surface that a cubic in its median colour predicts best."""
    views = examples.views[some(examples.training, _SAMPLE)]
    surfaces = head.material(views)[:, :SURFACE]
    color = head.standardise(views[:, 0])[:, TRUNK_FEATURES:][:, MEDIAN_COLOR].tanh()
    powers = [list(each) for degree in (1, 2, 3) for each in combinations_with_replacement(range(3), degree)]
    terms = torch.stack([color[:, each].prod(dim=1) for each in powers], dim=1)
    fit_ridge(predictor := nn.Linear(len(powers), SURFACE), terms, surfaces, shrinkage=0.1)
    axes = torch.linalg.eigh(predictor(terms).T.cov()).eigenvectors[:, -_COLOR_AXES:]
    blind = torch.eye(SURFACE) - axes @ axes.T
    # A surface's score against itself stays about 1, and so confidence keeps its meaning.
    head.color_blind.weight.copy_(blind / (surfaces @ blind).square().sum(dim=1).mean())


def semantic(head: Head, features: torch.Tensor) -> torch.Tensor:
    return (features[..., SEMANTIC] - head.mean[SEMANTIC]) / head.spread[SEMANTIC]


@torch.no_grad()
def fit_ridge(layer: nn.Linear, features: torch.Tensor, targets: torch.Tensor, shrinkage: float) -> None:
    centre = features.mean(dim=0)
    centred = features - centre
    matrix = torch.linalg.solve(centred.T @ centred + shrinkage * torch.eye(len(centre)), centred.T @ targets)
    _set_linear(layer, matrix, targets.mean(dim=0) - centre @ matrix)


def _set_linear(layer: nn.Linear, matrix: torch.Tensor, bias: torch.Tensor) -> None:
    layer.weight.copy_(matrix.T)
    layer.bias.copy_(bias)


def _telling_axes(
    surfaces: torch.Tensor, changes: torch.Tensor, shrinkage: float | torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The directions in which surfaces differ most against two pictures of one, and by how much."""
    nuisance, axes = torch.linalg.eigh(changes.T @ changes / len(changes))
    whitening = axes * (nuisance.clamp(min=0) + shrinkage).rsqrt()
    spread, directions = torch.linalg.eigh((surfaces @ whitening).T.cov())
    return whitening @ directions[:, -PART:], spread[-PART:].clamp(min=1e-6)


def _principal_axes(head: Head, examples: Examples, rows: torch.Tensor) -> torch.Tensor:
    """Of the trunk's features. The colour statistics pass unchanged."""
    views = examples.views[some(examples.training, _SAMPLE // 5)].float().mean(dim=1)
    sample = head.standardise(torch.cat([examples.queries[some(rows, _SAMPLE // 2)], views]))
    _, _, axes = torch.svd_lowrank(sample[:, :TRUNK_FEATURES], min(_PRINCIPAL_AXES, len(sample)), niter=1)
    axes = nn.functional.pad(axes, (0, max(0, PART - axes.shape[1])))
    return torch.block_diag(axes, torch.eye(FEATURES - TRUNK_FEATURES))


def _projected(head: Head, features: torch.Tensor, basis: torch.Tensor) -> torch.Tensor:
    return torch.cat([head.standardise(chunk) @ basis for chunk in features.split(_CHUNK)])


def some(rows: torch.Tensor, count: int) -> torch.Tensor:
    return rows[torch.randperm(len(rows))[:count]]
