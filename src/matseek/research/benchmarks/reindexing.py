"""How long indexing takes, the first time and when nothing has changed."""

import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.errors import MatseekError
from matseek.library import Library
from matseek.progress import Progress, silent
from matseek.research.benchmarks.timing import Comparison

_SIDE = 64
_SETS_A_FOLDER = 100


def rerun(sets: int, *, progress: Progress = silent) -> Comparison:
    """Time both runs on that many generated sets, in a temporary folder.

    Small maps make the first run as quick as it gets, which is the hardest case for the re-run's share.
    """
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_sets(work / "textures", sets, progress)
        # The model's download and the renderer's compilation happen once ever, so they are not timed.
        write_sets(work / "warm-up", 1, silent)
        Library(work / "warm-up library").add(work / "warm-up")

        seconds = []
        for expected in (sets, 0):
            start = time.perf_counter()
            report = Library(work / "library").add(work / "textures", progress=progress)
            seconds.append(time.perf_counter() - start)
            if report.embedded != expected:
                raise MatseekError(
                    f"The run embedded {report.embedded} sets, not {expected}, so its time is void."
                )
    return Comparison(f"Indexing {sets:,} unchanged sets", "Their first run", seconds[1], seconds[0])


def write_sets(root: Path, count: int, progress: Progress) -> None:
    """Distinct sets of colour, normal and roughness JPEGs, a folder each."""
    random = np.random.default_rng(0)
    for number in range(count):
        name = f"Sample{number:06}"
        folder = root / f"Shelf{number // _SETS_A_FOLDER:04}" / name
        folder.mkdir(parents=True)
        grain = random.normal(0, 20, (_SIDE, _SIDE, 3))
        maps = {
            "Color": random.uniform(40, 215, 3) + grain,
            "NormalGL": (128, 128, 255) + grain * (1, 1, 0),
            "Roughness": 150 + grain[..., 0],
        }
        for role, values in maps.items():
            Image.fromarray(values.clip(0, 255).astype(np.uint8)).save(folder / f"{name}_{role}.jpg")
        progress("Writing sets", number + 1, count)
