"""The shards of a run, loaded as tensors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from matseek.training.settings import Settings
from matseek.training.shards import Shard
from matseek.training.sources import Sources
from matseek.training.subjects import PHOTO_TAKES, REAL_PHOTO_TAKES, is_held_out


@dataclass(frozen=True, eq=False)
class Examples:
    """Features of every subject's index views and queries. The rest has one entry for each subject."""

    views: torch.Tensor  # subjects x views x features
    queries: torch.Tensor  # queries x features, a subject's in a run
    first_query: torch.Tensor
    query_count: torch.Tensor
    identity: torch.Tensor  # equal for two passes over one material or photo
    label: torch.Tensor
    is_photo: torch.Tensor
    is_variant: torch.Tensor
    held_out: torch.Tensor

    def queries_of(self, subjects: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The rows of all these subjects' queries, and the subject of each."""
        owners = torch.repeat_interleave(self.query_count)
        rows = places(torch.isin(owners, subjects))
        return rows, owners[rows]

    def real_queries_of(self, subjects: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Of those, the ones that are photos and not renders."""
        rows, owners = self.queries_of(subjects[self.is_photo[subjects]])
        real = (rows - self.first_query[owners]) % PHOTO_TAKES < REAL_PHOTO_TAKES
        return rows[real], owners[real]

    @property
    def training(self) -> torch.Tensor:
        return places(~self.held_out)


def places(chosen: torch.Tensor) -> torch.Tensor:
    return chosen.nonzero()[:, 0]


def load_examples(folder: Path, shards: list[Shard], sources: Sources, settings: Settings) -> Examples:
    views, queries = [], []
    facts: list[tuple[int, ...]] = []
    identities: dict[tuple[str, int], int] = {}
    for shard in shards:
        with np.load(folder / shard.file_name) as stored:
            views.append(torch.from_numpy(stored["views"]))
            shard_queries = torch.from_numpy(stored["queries"])
            shard_sources = stored["sources"].tolist()
        queries.append(shard_queries.flatten(0, 1))
        is_photo, is_variant = shard.kind == "photo", shard.kind == "variant"
        for place in shard_sources:
            if is_photo:
                photo = sources.photos[place]
                label, held_out = photo.label, photo.source in settings.validation_sources
            else:
                material = sources.materials[place]
                label, held_out = material.label, is_held_out(material, settings)
            identity = identities.setdefault(
                (shard.kind, len(facts) if is_variant else place), len(identities)
            )
            facts.append((shard_queries.shape[1], identity, label, is_photo, is_variant, held_out))
    counts, identity_of, labels, *flags = torch.tensor(facts).T
    return Examples(
        torch.cat(views),
        torch.cat(queries),
        counts.cumsum(0) - counts,
        counts,
        identity_of,
        labels,
        *(flag.bool() for flag in flags),
    )
