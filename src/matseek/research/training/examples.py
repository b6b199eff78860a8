"""The shards of a run, loaded as tensors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from matseek.research.sources import Sources
from matseek.research.training.settings import Settings
from matseek.research.training.shards import Shard
from matseek.research.training.subjects import PHOTO_TAKES, REAL_PHOTO_TAKES, is_held_out


@dataclass(frozen=True, eq=False)
class Examples:
    """Features of every subject's index views and queries. The rest has one entry for each subject."""

    views: torch.Tensor  # subjects x views x features
    queries: torch.Tensor  # queries x features, a subject's in a run
    first_query: torch.Tensor
    query_count: torch.Tensor
    identity: torch.Tensor  # equal for two passes over one material or photo
    label: torch.Tensor
    family: torch.Tensor
    held_out: torch.Tensor
    kinds: np.ndarray

    def of_kind(self, *kinds: str) -> torch.Tensor:
        return torch.from_numpy(np.isin(self.kinds, kinds))

    def queries_of(self, subjects: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The rows of all these subjects' queries, and the subject of each."""
        owners = torch.repeat_interleave(self.query_count)
        rows = places(torch.isin(owners, subjects))
        return rows, owners[rows]

    def real_queries_of(self, subjects: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Of those, the ones that are photos and not renders."""
        rows, owners = self.queries_of(subjects[self.of_kind("photo")[subjects]])
        real = (rows - self.first_query[owners]) % PHOTO_TAKES < REAL_PHOTO_TAKES
        return rows[real], owners[real]

    def one_pass(self, chosen: torch.Tensor) -> torch.Tensor:
        """The chosen subjects, each identity once."""
        subjects = places(chosen)
        by_identity = dict(zip(self.identity[subjects].tolist(), subjects.tolist(), strict=True))
        return torch.tensor(list(by_identity.values()), dtype=torch.long)

    @property
    def training(self) -> torch.Tensor:
        return places(~self.held_out)


@dataclass(frozen=True, eq=False)
class Lessons:
    """A row for each region that the teacher was shown."""

    features: torch.Tensor
    answers: torch.Tensor
    label: torch.Tensor
    is_real: torch.Tensor
    held_out: torch.Tensor


def places(chosen: torch.Tensor) -> torch.Tensor:
    return chosen.nonzero()[:, 0]


def load_examples(folder: Path, shards: list[Shard], sources: Sources, settings: Settings) -> Examples:
    views, queries, kinds = [], [], []
    facts: list[tuple[int, ...]] = []
    numbers: dict[object, int] = {}

    def number(thing: object) -> int:
        return numbers.setdefault(thing, len(numbers))

    for shard in (each for each in shards if not each.is_lesson):
        with np.load(folder / shard.file_name) as stored:
            views.append(torch.from_numpy(stored["views"]))
            shard_queries = torch.from_numpy(stored["queries"])
            shard_sources = stored["sources"].tolist()
        queries.append(shard_queries.flatten(0, 1))
        for place in shard_sources:
            identity = family = number(len(facts))
            if shard.kind == "invented":
                label, held_out = place, False
            elif shard.kind == "photo":
                photo = sources.photos[place]
                identity = family = number(photo.path)
                label, held_out = photo.label, is_held_out(photo, settings)
            else:
                material = sources.materials[place]
                identity = identity if shard.kind == "variant" else number(("material", place))
                label, family = material.label, number(material.family)
                held_out = is_held_out(material, settings)
            facts.append((shard_queries.shape[1], identity, label, family, held_out))
            kinds.append(shard.kind)
    counts, identities, labels, families, left_out = torch.tensor(facts).T
    first = counts.cumsum(0) - counts
    return Examples(
        *(torch.cat(views), torch.cat(queries), first, counts),
        *(identities, labels, families, left_out.bool()),
        kinds=np.array(kinds),
    )


def load_lessons(folder: Path, shards: list[Shard], sources: Sources, settings: Settings) -> Lessons:
    columns = []
    for shard in (each for each in shards if each.is_lesson):
        shown = {"picture-lesson": sources.pictures, "photo-lesson": sources.photos}.get(shard.kind)
        with np.load(folder / shard.file_name) as stored:
            held_out = [bool(shown and is_held_out(shown[place], settings)) for place in stored["sources"]]
            is_real = [shown is not None] * len(held_out)
            columns.append((stored["features"], stored["answers"], stored["labels"], is_real, held_out))
    return Lessons(*(torch.from_numpy(np.concatenate(column)) for column in zip(*columns, strict=True)))
