"""Fit a classifier to every word that describes a few of the training materials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from matseek.index.names import words_in
from matseek.research.tables import read_by_id
from matseek.research.words.colours import COLOURS
from matseek.research.words.meanings import is_plain
from matseek.words.looks import Looks
from matseek.words.query import STOP_WORDS

_MIN_MATERIALS = 4
_SYNONYM = 0.8  # the cosine at which a word labels a material for another word too
_RELATED = 0.5  # and at which a learnt word can stand in for an unknown one
_NEIGHBOURS = 3
_PENALTY = 0.02
# A material with one tag is no evidence that an adjective does not fit it; nor is it much for a noun.
_BARE_WEIGHT = 0.4
_FEW_TAGS = 3


@dataclass(frozen=True)
class Described:
    name: str
    phrases: tuple[str, ...]  # its category and tags, in folded words
    material_class: str

    @property
    def words(self) -> set[str]:
        found = words_in(" ".join([self.name, self.material_class, *self.phrases]))
        return {word for word in found if is_plain(word)} - STOP_WORDS - {"other"}


def read_descriptions(manifest: Path, labels: Path, split: str) -> list[Described]:
    """The materials of one split. The columns are id, category and tags; and id, split and class."""
    classes = {
        name: row for name, row in read_by_id(labels, ("split", "class")).items() if row["split"] == split
    }
    return [
        Described(name, _phrases(row["category"], row["tags"]), classes[name]["class"])
        for name, row in read_by_id(manifest, ("category", "tags")).items()
        if name in classes
    ]


def _phrases(category: str, tags: str) -> tuple[str, ...]:
    # One vendor repeats the category as a tag, with its words run together.
    texts = [category, *(tag for tag in tags.split(";") if tag.lower() != category.lower())]
    return tuple(dict.fromkeys(" ".join(words) for text in texts if (words := words_in(text))))


def learn_looks(
    model: str,
    materials: Sequence[Described],
    vectors: np.ndarray,
    colours: np.ndarray,
    vocabulary: list[str],
    meanings: np.ndarray,
) -> Looks:
    """`vectors` and `colours` have a row for each material, and `meanings` for each word of `vocabulary`."""
    place = {word: row for row, word in enumerate(vocabulary)}
    counts = Counter(word for material in materials for word in material.words)
    learnt = [*COLOURS, *sorted(word for word, count in counts.items() if count >= _MIN_MATERIALS)]
    learnt = [word for word in dict.fromkeys(learnt) if word != "gray"]  # it takes after grey
    closeness = meanings @ meanings[[place[word] for word in learnt]].T

    rows = ([place[word] for word in material.words] for material in materials)
    labels = np.array([(closeness[each] >= _SYNONYM).any(axis=0) for each in rows], np.float32)
    labels[:, : len(COLOURS)] = np.maximum(colours, 0.5 * labels[:, : len(COLOURS)])
    bare = np.array([len(material.phrases) < _FEW_TAGS for material in materials])
    weights = np.where(bare[:, None] & (labels == 0), _BARE_WEIGHT, 1)
    weights[:, : len(COLOURS)] = 1

    neighbours = np.argsort(-closeness, axis=1)[:, :_NEIGHBOURS]
    nearest = np.take_along_axis(closeness, neighbours, axis=1)
    shares = np.exp((nearest - nearest[:, :1]) / 0.05)
    shares /= shares.sum(axis=1, keepdims=True)
    known = nearest[:, 0] >= _RELATED
    return Looks(
        model,
        _fit(vectors, labels, weights).astype(np.float16),
        np.array(vocabulary, "S")[known],
        neighbours[known].astype(np.int16),
        shares[known].astype(np.float16),
    )


def _fit(vectors: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Logistic regressions, with rare words' examples weighted up so that their best reach a half."""
    mean = vectors.mean(axis=0)
    inputs, targets, weighting = (torch.tensor(each).float() for each in (vectors - mean, labels, weights))
    boost = (len(targets) / (targets.sum(dim=0) + 1)).sqrt()
    slopes = torch.zeros(inputs.shape[1], targets.shape[1], requires_grad=True)
    biases = (-boost.log()).requires_grad_()
    optimiser = torch.optim.LBFGS(
        [slopes, biases], max_iter=60, history_size=8, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        errors = functional.binary_cross_entropy_with_logits(
            inputs @ slopes + biases, targets, weighting, pos_weight=boost, reduction="sum"
        )
        total = errors + _PENALTY * (boost * slopes**2).sum()
        total.backward()
        return total

    optimiser.step(loss)
    fitted = slopes.detach().numpy()
    return np.column_stack([fitted.T, biases.detach().numpy() - mean @ fitted])
