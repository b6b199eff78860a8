"""A large index, without the time that embedding it would take."""

from pathlib import Path

import numpy as np

from matseek.catalogue.listing import insert_listed
from matseek.encoder import Encoder
from matseek.index.database import Database
from matseek.index.embedding import Embedding

_TAGS = ("brick", "wood", "red", "worn", "floor", "wall", "rough", "tiles", "dirty", "outdoor")


def fill_index(file: Path, encoder: Encoder, vectors: np.ndarray) -> None:
    """Entries like the catalogue's, without thumbnails. The first is scan_0000000, and has the id 1."""
    with Database(file).writing() as connection:
        for place, vector in enumerate(vectors):
            entry = Embedding(
                encoder.fingerprint, encoder.classify(vector), "{}", None, vector.tobytes(), b""
            )
            tags = _TAGS[place % 8 :][:3]
            insert_listed(connection, f"scan_{place:07}", entry, source="Poly Haven", link="", tags=tags)
