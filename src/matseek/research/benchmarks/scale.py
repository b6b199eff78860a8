"""Search among 1,000 to 1,000,000 materials, beside exact NumPy search and FAISS's HNSW."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from matseek.research.benchmarks import scale_sides as sides
from matseek.research.benchmarks.photos import LARGE, write_photo
from matseek.research.benchmarks.scale_files import Files
from matseek.research.benchmarks.scale_vectors import kinds_of_query
from matseek.research.benchmarks.timing import Comparison, Worker, scratch_folder, time_process

OURS, EXACT, HNSW, HNSW_AT_TARGET = "matseek", "NumPy, exact", "HNSW, equal recall", "HNSW, recall 0.99"
_TARGET_RECALL = 0.99
_BREADTHS = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)
_TIMED, _TIMED_EXACTLY = 500, 20  # queries; the others warm up
_BLOCK = 50_000
_COLD_BASE, _COLD_RUNS = 2000, 7


@dataclass(frozen=True)
class Point:
    materials: int
    queries: str
    method: str
    seconds: float
    megabytes: float
    recall: float  # the share of the exact ten best that it finds
    top1: float  # the share of queries whose own material comes first
    breadth: int | None = None  # HNSW's efSearch


def warm_search(files: Files, model: str, size: int) -> Iterator[Point]:
    """From a query's vector to ids. HNSW is given the least breadth that reaches each recall, or the most."""
    vectors, library, graph = files.vectors(size), files.library(size), files.hnsw(size)
    with Worker() as ours, Worker() as exact, Worker() as hnsw:
        for kind, queries in kinds_of_query(files.seeds).items():
            timed, truth = queries[:_TIMED], _truth(np.load(vectors, "r"), queries[:_TIMED])
            point = partial(_point, size, kind, truth)
            ours.submit(sides.ours, library, model, queries[-_TIMED:]).result()
            yield (mine := point(OURS, ours.submit(sides.ours, library, model, timed).result()))
            answers = exact.submit(sides.exact, vectors, timed[:_TIMED_EXACTLY]).result()
            yield point(EXACT, answers._replace(places=truth))
            wanted = {HNSW: mine.recall, HNSW_AT_TARGET: _TARGET_RECALL}
            for breadth in _BREADTHS:
                answers = hnsw.submit(sides.hnsw, graph, breadth, timed).result()
                for method in list(wanted):
                    theirs = point(method, answers, breadth)
                    if theirs.recall >= wanted[method] or breadth == _BREADTHS[-1]:
                        del wanted[method]
                        yield theirs
                if not wanted:
                    break


def cold_search(files: Files, model: Path | None, size: int) -> Comparison:
    """`matseek search` on a new 12-megapixel JPEG, by turns in a large library and a small one."""
    libraries, pairs = [files.library(each).parent for each in (size, _COLD_BASE)], []
    search = [sys.executable, "-m", "matseek", "search", *(["--model", str(model)] if model else [])]
    with scratch_folder() as scratch:
        for _ in range(_COLD_RUNS):
            photo = write_photo(scratch / "photo.jpg", LARGE)
            large, small = (time_process([*search, photo, "--library", each]) for each in libraries)
            pairs.append((large, small))
    return Comparison.of_pairs(f"Cold search among {size:,}", f"The same among {_COLD_BASE:,}", pairs)


def plot(points: Sequence[Point], file: Path) -> None:
    figure = Figure((11, 3.6), dpi=100, layout="constrained")
    panels = figure.subplots(1, 3)
    for method, style in ((EXACT, ".-C7"), (HNSW, ".-C1"), (HNSW_AT_TARGET, ".:C1"), (OURS, ".-C0")):
        line = [each for each in points if (each.method, each.queries) == (method, "photo")]
        values = np.array([(1000 * each.seconds, each.megabytes, 100 * each.top1) for each in line]).T
        for panel, heights in zip(panels, values, strict=True):
            panel.semilogx([each.materials for each in line], heights, style, label=method)
    panels[0].set(title="Milliseconds a query", yscale="log")
    panels[1].set(title="Resident megabytes", yscale="log")
    panels[2].set(title="Top-1 (%)", ylim=(0, 100))
    for panel in panels:
        panel.set_xlabel("Materials")
        panel.spines[["top", "right"]].set_visible(False)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter("{x:,.7g}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(file)


def _point(
    size: int, kind: str, truth: np.ndarray, method: str, answers: sides.Answers, breadth: int | None = None
) -> Point:
    recall = float((answers.places[:, :, None] == truth[:, None]).any(axis=1).mean())
    top1 = float((answers.places[:, 0] == np.arange(len(truth))).mean())
    return Point(size, kind, method, answers.seconds, answers.megabytes, recall, top1, breadth)


def _truth(vectors: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Each query's best places, in order."""
    places, scores = [], []
    for start in range(0, len(vectors), _BLOCK):
        block = vectors[start : start + _BLOCK].astype(np.float32)
        products = np.max([rows @ block.T for rows in queries.swapaxes(0, 1)], axis=0)
        best = np.argpartition(products, -sides.K)[:, -sides.K :]
        places.append(start + best)
        scores.append(np.take_along_axis(products, best, axis=1))
    return np.take_along_axis(np.hstack(places), np.argsort(-np.hstack(scores))[:, : sides.K], axis=1)
