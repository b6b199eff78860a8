"""Indexes of many short vectors, and exact search to hold them against."""

import json
import uuid

import numpy as np
import pytest

from matseek.index.embedding import Embedding, insert_material, store_embedding
from matseek.index.filtering import EVERYTHING
from matseek.index.ranking import VectorCache
from matseek.index.schema import VECTOR_TYPE

WIDTH = 31  # odd, though numbers are coded in pairs
CLASSES = ("wood", "stone", "metal")
_CENTRES = np.random.default_rng(0).normal(size=(60, WIDTH))


def crowd(count, seed=0):
    random = np.random.default_rng(seed)
    return random.choice(_CENTRES, count) + 0.6 * random.normal(size=(count, WIDTH))


def embedding(vector, model="m"):
    """Its class follows from its direction, as a real one does."""
    return Embedding(
        model, CLASSES[vector[-3:].argmax()], "{}", None, vector.astype(VECTOR_TYPE).tobytes(), b""
    )


def add(index, vectors, *, model="m", source="Poly Haven", stem="scan"):
    listing = json.dumps({"source": source, "link": "", "tags": []})
    with index.database.writing() as connection:
        names = (f"{stem} {uuid.uuid4().int}" for _ in vectors)
        ids = [
            insert_material(connection, name, name, embedding(each, model))
            for name, each in zip(names, vectors, strict=True)
        ]
        connection.execute("UPDATE materials SET listing = ? WHERE id >= ?", [listing, ids[0]])
    return ids


def random_change(index, random):
    """Add some; remove some, the newest among them so that its id is given again; embed some anew."""
    count, seed = int(random.integers(1, 9)), random.integers(2**32)
    add(index, crowd(count + 2, seed + 1))
    with index.database.writing() as connection:
        *ids, newest = (id_ for (id_,) in connection.execute("SELECT id FROM materials ORDER BY id"))
        removed, edited = random.choice(ids, (2, count), replace=False).tolist()
        connection.executemany("DELETE FROM materials WHERE id = ?", [[id_] for id_ in [*removed, newest]])
        for material, vector in zip(edited, crowd(count, seed), strict=True):
            store_embedding(connection, material, embedding(vector, random.choice(list("mmmx"))))


def both_rankings(index, query, k=5, only=EVERYTHING):
    """What a search gives, which must come from the cells, and what exact search does."""
    with index.database.reading() as connection:
        found = index._shortlister.nearest(connection, "m", query, k, only)
        assert found is not None, "the cells were not used"
        return found, VectorCache().nearest(connection, "m", query, k, only)


def assert_exact(index, queries, k=5, only=EVERYTHING):
    for query in queries:
        found, expected = both_rankings(index, query, k, only)
        assert [id_ for id_, _ in found] == [id_ for id_, _ in expected]
        assert dict(found) == pytest.approx(dict(expected))
