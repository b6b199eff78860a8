"""Any number of plausible material vectors, grown from the real ones of a training run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from matseek.encoder import Encoder
from matseek.encoder.runtime import open_session
from matseek.errors import MatseekError
from matseek.index.schema import VECTOR_TYPE
from matseek.research.training.shards import stored_subjects

_QUERIES = 1000
_NEIGHBOURS = 100
_BLOCK = 10_000


@dataclass(frozen=True, eq=False)
class Seeds:
    """What the model makes of rendered materials, their generated variants, and photos used as textures."""

    vectors: np.ndarray  # in random order
    changes: np.ndarray  # each a variant's vector less its original's
    queries: np.ndarray  # of a made-up photo of each of the first vectors' materials, with colour and without
    classes: int


def embed_seeds(work: Path, encoder: Encoder) -> Seeds:
    """From the trunk's features in a work folder of `matseek train`."""
    head = open_session(encoder.model.head, threads=1)
    views: list[np.ndarray] = []
    photos: list[np.ndarray] = []
    rows: dict[tuple[str, int], int] = {}
    for kind in ("material", "variant", "photo"):
        for source, subject_views, queries in stored_subjects(work, kind):
            rows[kind, source] = len(views)
            views.append(subject_views)
            photos.append(queries[:1].copy())
        if not any(found == kind for found, _ in rows):
            raise MatseekError(f"{work} is not a work folder of `matseek train --preset full`.")

    def embed(output: str, features: list[np.ndarray]) -> np.ndarray:
        return np.stack([head.run([output], {"views": each.astype(np.float32)})[0] for each in features])

    vectors, order = embed("material", views), np.random.default_rng(0).permutation(len(views))
    changes = [
        vectors[row] - vectors[rows["material", source]]
        for (kind, source), row in rows.items()
        if kind == "variant" and ("material", source) in rows
    ]
    queries = embed("region", [photos[row] for row in order[:_QUERIES]])
    return Seeds(vectors[order], np.stack(changes), queries, len(encoder.model.classes))


def grow(seeds: Seeds, count: int) -> np.ndarray:
    """The real vectors, then made ones; a smaller count gives the start of a larger one's.

    A made vector is a real one, moved up to half way to one of its 100 nearest, then changed by plus or
    minus the difference between some variant and its original. Its surface is brought back to its length.
    """
    real = seeds.vectors
    nearest = np.argsort(-(real @ real.T), axis=1)[:, 1 : _NEIGHBOURS + 1]
    vectors, random = np.empty((count, real.shape[1]), VECTOR_TYPE), np.random.default_rng(0)
    vectors[: len(real)] = real[:count]
    for start in range(len(real), count, _BLOCK):
        parents = random.integers(len(real), size=_BLOCK)
        others = nearest[parents, random.integers(nearest.shape[1], size=_BLOCK)]
        made = real[parents]
        made += random.uniform(0, 0.5, (_BLOCK, 1)).astype(np.float32) * (real[others] - made)
        made += random.choice(seeds.changes, _BLOCK) * random.choice(
            np.array([-1, 1], np.float32), (_BLOCK, 1)
        )
        surface = slice(-seeds.classes)
        made[:, surface] *= _lengths(real[parents, surface]) / _lengths(made[:, surface])
        classes = made[:, -seeds.classes :]
        classes.clip(0, out=classes)
        classes /= classes.sum(axis=1, keepdims=True)
        vectors[start : start + _BLOCK] = made[: count - start]
    return vectors


def kinds_of_query(seeds: Seeds) -> dict[str, np.ndarray]:
    """Each is queries x rows x numbers. They are spread quite unlike the stored vectors."""
    return {"photo": seeds.queries[:, 0], "any colour": seeds.queries[:, 1]}


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.linalg.norm(rows, axis=-1, keepdims=True)
