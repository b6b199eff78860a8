"""Words, likeness and pages in a library of 100,000 materials."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from matseek.catalogue.listing import insert_listed
from matseek.encoder import Encoder
from matseek.index.database import INDEX_FILE, Database
from matseek.index.embedding import Embedding
from matseek.index.filtering import Filter
from matseek.index.schema import VECTOR_TYPE
from matseek.library import Library

MATERIALS = 100_000
_TAGS = ("brick", "wood", "red", "worn", "floor", "wall", "rough", "tiles", "dirty", "outdoor")


def large_library() -> dict[str, float]:
    """The median processor seconds of each call, once vectors are in memory. None of them uses threads."""
    with tempfile.TemporaryDirectory() as folder:
        library, only = Library(folder), Filter(material_class="wood", min_resolution=2048)
        _fill(Path(folder, INDEX_FILE), library.classes)
        calls: dict[str, Callable[[], object]] = {
            "Three words": lambda: library.search_text("worn red brick", k=100),
            "Three words, filtered": lambda: library.search_text("worn red brick", k=100, only=only),
            "Like a material": lambda: library.search_like("scan_00412", k=100),
            "Last page": lambda: library.browse(offset=MATERIALS - 100),
            "First page, filtered": lambda: library.browse(only=only),
        }
        return {name: median(_processor_seconds(call) for _ in range(5)) for name, call in calls.items()}


def _fill(file: Path, classes: tuple[str, ...]) -> None:
    random, encoder = np.random.default_rng(0), Encoder()
    vectors = (0.06 * random.standard_normal((MATERIALS, encoder.dimensions), np.float32)).astype(VECTOR_TYPE)
    with Database(file).writing() as connection:
        for number, vector in enumerate(vectors):
            name, material_class = f"scan_{number:05}", classes[number % len(classes)]
            embedding = Embedding(encoder.fingerprint, material_class, "{}", None, vector.tobytes(), b"")
            tags = _TAGS[number % 8 :][:3]
            insert_listed(connection, name, embedding, source="Poly Haven", link="", tags=tags)


def _processor_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


if __name__ == "__main__":
    for call_name, seconds in large_library().items():
        print(f"{call_name}: {1000 * seconds:.0f} ms")
