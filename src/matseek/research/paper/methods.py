"""How each of the paper's methods scores spheres for a query."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

import torch

from matseek.research.datasets.pairs import Picture
from matseek.research.evaluation.bench import Entry
from matseek.research.networks.pictures import torch_network
from matseek.research.networks.zero_shot import PictureReader, ZeroShot, surface_of
from matseek.research.paper.cache import PictureCache
from matseek.research.paper.exams import Scorer
from matseek.research.paper.fitting import embed
from matseek.research.paper.training import Trained, Trainer

Describe = Callable[[tuple[str, ...]], torch.Tensor]
# More than two cosines can differ, so a material in the chosen branch always comes before one outside it.
_BRANCH = 4


def tower_scorer(trained: Trained) -> Scorer:
    def scores(queries: Iterator[Picture], spheres: Iterator[Picture], entries: list[Entry]) -> torch.Tensor:
        regions = embed(trained.towers.region, trained.cache, _rows(trained.cache, queries))
        return regions @ embed(trained.towers.material, trained.cache, _rows(trained.cache, spheres)).T

    return scores


class Frozen:
    """A published model as it is. Its vectors are cached, so several methods cost no more than one."""

    def __init__(self, kind: type[PictureReader], name: str, trainer: Trainer) -> None:
        self._kind, self._name, self._trainer = kind, name, trainer
        self._describe = cache(self._descriptions)

    def nearest(
        self, queries: Iterator[Picture], spheres: Iterator[Picture], entries: list[Entry]
    ) -> torch.Tensor:
        return self._vectors(queries) @ self._vectors(spheres).T

    def walker(self, depth: int) -> Scorer:
        """At depth 1, MaPa's classify-then-rank; at 2, Make-it-Real's walk down a category tree."""
        return lambda queries, spheres, entries: walk(
            self._vectors(queries), self._vectors(spheres), entries, self._describe, depth
        )

    @cached_property
    def _reader(self) -> PictureReader:
        return self._kind(self._name).to(self._trainer.device)

    def _vectors(self, pictures: Iterable[Picture]) -> torch.Tensor:
        reader, trainer = self._reader, self._trainer
        stored = trainer.cache(self._name, reader.side, lambda: torch_network(reader, trainer.device))
        return stored.take(_rows(stored, pictures)).float()

    def _descriptions(self, subjects: tuple[str, ...]) -> torch.Tensor:
        assert isinstance(self._reader, ZeroShot)
        return self._reader.describe(subjects)


def walk(
    queries: torch.Tensor, spheres: torch.Tensor, entries: list[Entry], describe: Describe, depth: int
) -> torch.Tensor:
    """A zero-shot choice at each level stands in for GPT-4V's. Cosine ranks the materials at the leaf.

    A material with no class or category is filed as its sphere would be.
    """
    scores = queries @ spheres.T
    query_paths: list[tuple[str, ...]] = [()] * len(queries)
    sphere_paths: list[tuple[str, ...]] = [()] * len(spheres)
    for labels in ([each.material_class for each in entries], [each.category for each in entries])[:depth]:
        tree: dict[tuple[str, ...], set[str]] = {}
        for path, label in zip(sphere_paths, labels, strict=True):
            if label:
                tree.setdefault(path, set()).add(label)
        query_paths = [
            _step(tree, path, vector, describe) for path, vector in zip(query_paths, queries, strict=True)
        ]
        sphere_paths = [
            (*path, label) if label else _step(tree, path, vector, describe)
            for path, label, vector in zip(sphere_paths, labels, spheres, strict=True)
        ]
        scores += _BRANCH * torch.tensor(
            [[mine == theirs for theirs in sphere_paths] for mine in query_paths]
        )
    return scores


def _step(
    tree: dict[tuple[str, ...], set[str]], path: tuple[str, ...], vector: torch.Tensor, describe: Describe
) -> tuple[str, ...]:
    if len(children := sorted(tree.get(path, ()))) < 2:
        return (*path, *children)
    subjects = tuple(", ".join([surface_of((*path, child)[0]), *(*path, child)[1:]]) for child in children)
    return (*path, children[int((describe(subjects) @ vector).argmax())])


def _rows(stored: PictureCache, pictures: Iterable[Picture]) -> torch.Tensor:
    return torch.tensor([stored.row(picture) for picture in pictures])
