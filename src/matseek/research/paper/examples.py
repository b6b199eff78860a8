"""A data set's pairs as rows of a cache, split for training and validation."""

import hashlib
from dataclasses import dataclass

import torch

from matseek.errors import MatseekError
from matseek.progress import Progress
from matseek.research.datasets.folder import Dataset
from matseek.research.datasets.pairs import read_families, read_pairs
from matseek.research.paper.cache import PictureCache
from matseek.research.paper.settings import Recipe


@dataclass(frozen=True, eq=False)
class Examples:
    training: torch.Tensor  # a picture's row and its sphere's, for each pair
    validation: torch.Tensor
    classes: dict[int, str | None]  # by the row of every sphere
    trained_on: set[str]  # the materials of the training pairs


def load_examples(dataset: Dataset, cache: PictureCache, recipe: Recipe, progress: Progress) -> Examples:
    """Validation has whole families, which stand for unseen materials, and as many single views of the rest.

    A smaller share of the data is part of every larger one, and validation is the same for all.
    """
    families = read_families(dataset.folder)
    held_out = {
        pair
        for pair, family in families.items()
        if min(_draw(recipe.seed, "family", family), _draw(recipe.seed, "view", pair))
        < recipe.validation_share
    }
    rest = sorted(families.keys() - held_out, key=lambda pair: _draw(recipe.seed, "share", pair))
    wanted = held_out.union(rest[: max(2, round(recipe.data_share * len(rest)))])

    training: list[tuple[int, ...]] = []
    validation: list[tuple[int, ...]] = []
    classes, trained_on = {}, set()
    for done, pair in enumerate(read_pairs(dataset.folder), 1):
        if pair.id in wanted:
            rows = (cache.row(pair.picture), cache.row(pair.sphere))
            (validation if pair.id in held_out else training).append(rows)
            classes[rows[1]] = pair.material_class
            if pair.id not in held_out:
                trained_on.add(pair.material)
        progress("Running the frozen blocks", done, dataset.pairs)
    cache.flush()
    if len({sphere for _, sphere in training}) < 2:
        raise MatseekError(
            f"Training needs pairs of two materials or more, and {dataset.folder} leaves fewer with a "
            f"data_share of {recipe.data_share} and a validation_share of {recipe.validation_share}."
        )
    return Examples(
        torch.tensor(training), torch.tensor(validation, dtype=torch.long).view(-1, 2), classes, trained_on
    )


def _draw(seed: int, purpose: str, name: str) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose} {name}".encode()).digest()[:6]) / 2**48
