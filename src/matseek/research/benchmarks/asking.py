"""Clicks, words and likeness, which have no peer, beside our own warm query."""

from collections import defaultdict

import numpy as np

from matseek.library import Library
from matseek.research.benchmarks import ours
from matseek.research.benchmarks.photos import LARGE, QUERY, surface, write_photo
from matseek.research.benchmarks.timing import Comparison, Run, Worker, scratch_folder

WARM_QUERY = "Our warm query"
PHOTOS, CLICKS = 4, 5
_WORDS = ("worn", "red", "dark", "rough", "brick", "wood", "marble", "floor", "rusty", "fabric")


def other_questions() -> list[Comparison]:
    random, runs = np.random.default_rng(), defaultdict[str, list[Run]](list)
    with scratch_folder() as scratch, Worker() as worker:
        names = [material.name for material in Library().materials(catalogue=True)]
        for number in range(PHOTOS):
            photo = write_photo(scratch / f"{number}.jpg", LARGE)
            for click, point in enumerate(random.integers(0, LARGE, (CLICKS, 2)).tolist()):
                runs[WARM_QUERY].append(worker.time(ours.ask, "search", surface(QUERY)))
                path = f"{'Further' if click else 'First'} click on a 12-megapixel JPEG"
                runs[path].append(worker.time(ours.click, photo, point))
                words, name = " ".join(random.choice(_WORDS, 3)), str(random.choice(names))
                runs["Search by three words"].append(worker.time(ours.ask, "search_text", words))
                runs["Search by likeness"].append(worker.time(ours.ask, "search_like", name))
    return beside_warm_query(runs)


def beside_warm_query(runs: dict[str, list[Run]]) -> list[Comparison]:
    """Each path's first call loads what it needs, and is left out."""
    warm = runs.pop(WARM_QUERY)[1:]
    return [Comparison.of_runs(path, WARM_QUERY, runs[path][1:], warm) for path in sorted(runs)]
