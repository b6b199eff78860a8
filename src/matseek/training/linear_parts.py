"""Fit the parts of the head that take seconds: the standardisation, the look and the classifiers."""

import torch
from torch import nn
from torch.nn import functional

from matseek.training.examples import Examples
from matseek.training.head import LOOK, SEMANTIC, Head
from matseek.training.settings import Settings
from matseek.training.sources import UNLABELLED

_SAMPLE = 20_000
_CLASSIFIER_BATCH = 512


@torch.no_grad()
def fit_standardisation(head: Head, examples: Examples) -> None:
    rows, _ = examples.queries_of(examples.training)
    sample = examples.queries[rows[torch.randperm(len(rows))[:_SAMPLE]]].float()
    head.mean.copy_(sample.mean(dim=0))
    head.spread.copy_(sample.std(dim=0) + 1e-3)


@torch.no_grad()
def fit_look(head: Head, examples: Examples, settings: Settings) -> None:
    """Keep the directions in which surfaces differ more than two pictures of one photo's surface do."""
    training = examples.training
    surfaces = _semantic(head, examples.views[training[torch.randperm(len(training))[:_SAMPLE]]]).mean(dim=1)
    rows, owners = examples.queries_of(training[examples.is_photo[training]])
    changes = _semantic(head, examples.queries[rows]) - _semantic(head, examples.views[owners]).mean(dim=1)

    nuisance, axes = torch.linalg.eigh(changes.T @ changes / len(changes))
    whitening = axes * (nuisance.clamp(min=0) / nuisance.mean() + settings.look_shrinkage).rsqrt()
    _, directions = torch.linalg.eigh((surfaces @ whitening).T.cov())
    head.look_projection.copy_(whitening @ directions[:, -LOOK:])


def fit_classifier(head: Head, examples: Examples, settings: Settings) -> None:
    """Real photos, renders and index views count alike, and within each so does every class, nearly."""
    labelled = examples.training[examples.label[examples.training] != UNLABELLED]
    materials = labelled[~examples.is_photo[labelled]]
    pictures = (examples.real_queries_of(labelled), examples.queries_of(materials))
    domains = [(_semantic(head, examples.queries[rows]), examples.label[owners]) for rows, owners in pictures]
    domains.append((_semantic(head, examples.views[labelled]).mean(dim=1), examples.label[labelled]))
    _fit_linear(head.classifier, domains, settings)


def fit_render_or_photo(head: Head, examples: Examples, settings: Settings) -> None:
    training = examples.training
    renders, _ = examples.queries_of(training[~examples.is_photo[training]])
    photos, _ = examples.real_queries_of(training)
    domains = [
        (_semantic(head, examples.queries[rows]), torch.full([len(rows)], label))
        for label, rows in enumerate((renders, photos))
    ]
    _fit_linear(head.render_or_photo, domains, settings)


def _fit_linear(
    layer: nn.Linear, domains: list[tuple[torch.Tensor, torch.Tensor]], settings: Settings
) -> None:
    """Logistic regression, with as many draws from each domain's features and labels."""
    features, labels = (torch.cat(parts) for parts in zip(*domains, strict=True))
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    if not len(labels):
        return
    balanced = [each.bincount()[each] ** -0.8 for _, each in domains]
    odds = torch.cat([weights / weights.sum() for weights in balanced])

    optimiser = torch.optim.AdamW(layer.parameters(), 1e-3, weight_decay=settings.classifier_decay)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.classifier_steps)
    draws = torch.multinomial(odds, settings.classifier_steps * _CLASSIFIER_BATCH, replacement=True)
    for batch in draws.split(_CLASSIFIER_BATCH):
        loss = functional.cross_entropy(layer(features[batch]), labels[batch], label_smoothing=0.02)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()


def _semantic(head: Head, features: torch.Tensor) -> torch.Tensor:
    return (features[..., SEMANTIC] - head.mean[SEMANTIC]) / head.spread[SEMANTIC]
