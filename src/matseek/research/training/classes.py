"""Fit the parts of the head that tell what kind of thing a picture shows."""

import torch
from torch import nn
from torch.nn import functional

from matseek.research.sources import UNLABELLED
from matseek.research.training.examples import Examples, Lessons, places
from matseek.research.training.head import Head
from matseek.research.training.linear_parts import fit_ridge, semantic
from matseek.research.training.settings import Settings

Domain = tuple[torch.Tensor, torch.Tensor]  # features and labels

_BATCH = 256


def fit_phrases(head: Head, lessons: Lessons, phrases: torch.Tensor, settings: Settings) -> None:
    """Predict the teacher's logit for each phrase: a hundred numbers a picture, where a label gives one."""
    taught = ~lessons.held_out
    logits = lessons.answers[taught].float() @ phrases.T
    fit_ridge(head.phrases, semantic(head, lessons.features[taught]), logits, settings.teacher_shrinkage)


def fit_classifiers(head: Head, examples: Examples, lessons: Lessons, settings: Settings) -> None:
    """Index views are all lit alike, so their classifier may trust every feature. A region's may not."""
    training, is_photo = ~examples.held_out, examples.of_kind("photo")
    labelled = training & (examples.label != UNLABELLED)
    steps = settings.classifier_steps

    views = head.standardise(examples.views[labelled]).mean(dim=1)
    _fit_logistic(head.material_classifier, [(views, examples.label[labelled])], steps, decay=1, balance=0.5)

    pictures = (examples.real_queries_of(places(labelled)), examples.queries_of(places(labelled & ~is_photo)))
    domains = [(semantic(head, examples.queries[rows]), examples.label[owners]) for rows, owners in pictures]
    _fit_logistic(head.region_classifier, domains, steps, decay=5, balance=0.8)

    renders, _ = examples.queries_of(places(training & ~is_photo & ~examples.of_kind("invented")))
    photos, _ = examples.real_queries_of(places(training))
    # Without the lessons' cut-out things, any outline passes for a render's, that of a click included.
    real = torch.cat([examples.queries[photos], lessons.features[lessons.is_real & ~lessons.held_out]])
    domains = [
        (semantic(head, features), torch.full([len(features)], label))
        for label, features in enumerate((examples.queries[renders], real))
    ]
    _fit_logistic(head.render_or_photo, domains, steps, decay=0.5, balance=1)


def _fit_logistic(
    layer: nn.Linear, domains: list[Domain], steps: int, *, decay: float, balance: float
) -> None:
    """Each domain is drawn from as often. At a `balance` of 1, so is each class within it."""
    features, labels = (torch.cat(parts) for parts in zip(*domains, strict=True))
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    if not len(labels):
        return
    balanced = [each.bincount()[each] ** -float(balance) for _, each in domains]
    odds = torch.cat([weights / weights.sum() for weights in balanced])

    optimiser = torch.optim.AdamW(layer.parameters(), 1e-3, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for batch in torch.multinomial(odds, steps * _BATCH, replacement=True).split(_BATCH):
        loss = functional.cross_entropy(layer(features[batch]), labels[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
