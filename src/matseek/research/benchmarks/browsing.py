"""Words, likeness and pages in a library of 100,000 materials, beside the same in the catalogue."""

from collections.abc import Callable
from statistics import median

import numpy as np

from matseek.encoder import Encoder
from matseek.index.database import INDEX_FILE
from matseek.index.filtering import Filter
from matseek.index.schema import VECTOR_TYPE
from matseek.library import Library
from matseek.research.benchmarks.filling import fill_index
from matseek.research.benchmarks.timing import Comparison, scratch_folder, time_call

_PAGE, _WORDS, _ROUNDS = 100, "worn red brick", 5


def large_library(materials: int = 100_000) -> list[Comparison]:
    """A page of results, once the vectors are in memory."""
    encoder, only = Encoder(), Filter(material_class="wood", min_resolution=2048)
    vectors = 0.06 * np.random.default_rng(0).standard_normal((materials, encoder.dimensions), np.float32)

    def seconds(library: Library) -> dict[str, float]:
        count, (first,) = library.browse(limit=1)
        calls: dict[str, Callable[[], object]] = {
            "Three words": lambda: library.search_text(_WORDS, k=_PAGE),
            "Three words, filtered": lambda: library.search_text(_WORDS, k=_PAGE, only=only),
            "Like a material": lambda: library.search_like(first.name, k=_PAGE),
            "Last page": lambda: library.browse(offset=count - _PAGE),
            "First page, filtered": lambda: library.browse(only=only),
        }
        return {name: median(time_call(call) for _ in range(_ROUNDS)) for name, call in calls.items()}

    with scratch_folder() as scratch:
        fill_index(scratch / INDEX_FILE, encoder, vectors.astype(VECTOR_TYPE))
        large, small = seconds(Library(scratch)), seconds(Library())
    return [
        Comparison(f"{name}, among {materials:,}", "The same in the catalogue", large[name], small[name])
        for name in large
    ]
