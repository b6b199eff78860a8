"""FAISS's inverted file: vectors sorted into cells of similar ones, at two bits a number.

Its products are only estimates. It is taken apart into arrays, and not saved in FAISS's own format, so that
a search can load just the cells that it looks in.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

import faiss
import numpy as np

_BITS = 4  # for each pair of numbers: the size that FAISS scans in SIMD registers
_CELLS_PER_ROOT = 2  # of the number of vectors
_SAMPLES_PER_CELL = 40
_ROUNDS = 6
_CODEBOOK_SAMPLES = 4096
_BLOCK = 16384


@dataclass(frozen=True, eq=False)
class Layout:
    """What every search needs, whichever cells it looks in."""

    axes: np.ndarray  # rows; the rest is in these coordinates
    centres: np.ndarray
    codebook: np.ndarray
    errors: np.ndarray  # the mean square of what coding loses of each number
    sizes: np.ndarray
    members: np.ndarray  # a bit for each id


class Shortlist(NamedTuple):
    ids: np.ndarray
    products: np.ndarray  # falling
    error: float  # the standard deviation of those


def sort_into_cells(
    ids: np.ndarray, read: Callable[[np.ndarray], np.ndarray], progress: Callable[[int], None]
) -> tuple[Layout, list[bytes]]:
    """The layout and each cell's contents. `read` gives the vectors of some of the ids, which are sorted."""
    count, random = _CELLS_PER_ROOT * isqrt(len(ids)), np.random.default_rng(0)
    sample = read(np.sort(random.permutation(ids)[: _SAMPLES_PER_CELL * count]))
    means = faiss.Kmeans(sample.shape[1], count, niter=_ROUNDS, min_points_per_centroid=1)
    means.train(sample)
    # Not the sample again, which lies closer to the centres than the rest does.
    few = read(np.sort(random.permutation(ids)[:_CODEBOOK_SAMPLES]))
    offsets = few - means.centroids[means.assign(few)[1]]
    axes = _paired_axes(offsets)
    centres = means.centroids @ axes.T
    index = _new_index(faiss.IndexFlatL2(len(axes)), centres)
    index.train(few @ axes.T)
    offsets = offsets @ axes.T
    errors = np.square(offsets - index.pq.decode(index.pq.compute_codes(offsets))).mean(axis=0)
    for start in range(0, len(ids), _BLOCK):
        progress(start)
        block = ids[start : start + _BLOCK]
        index.add_with_ids(read(block) @ axes.T, block)
    sizes = np.array([index.get_list_size(cell) for cell in range(index.nlist)])
    members = np.packbits(np.bincount(ids) > 0, bitorder="little")
    layout = Layout(axes, centres, faiss.vector_to_array(index.pq.centroids), errors, sizes, members)
    return layout, [_contents(index, cell) for cell in range(index.nlist)]


class Cells:
    """Not for two threads at once. Each call's `read` gives the contents of a cell that is not loaded yet."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._index = _new_index(faiss.IndexFlatIP(len(layout.axes)), layout.centres)
        faiss.copy_array_to_vector(layout.codebook, self._index.pq.centroids)
        self._index.is_trained = True
        self._loaded = layout.sizes == 0

    def best(
        self,
        query: np.ndarray,
        count: int,
        reach: int,
        allowed: np.ndarray,
        read: Callable[[int], bytes],
    ) -> Shortlist:
        """Up to `count`, from the likeliest cells that hold `reach` vectors. `allowed` has a bit an id."""
        turned = np.vecdot(self.layout.axes, query)
        promise = np.vecdot(self.layout.centres, turned)
        order = np.argsort(-promise)
        chosen = order[: np.searchsorted(self.layout.sizes[order].cumsum(), reach) + 1]
        self._load(chosen, read)
        selector = faiss.IDSelectorBitmap(allowed)
        products, ids, promise = np.empty(count, np.float32), np.empty(count, np.int64), promise[chosen]
        # The Python wrapper of this call takes no selector.
        self._index.search_preassigned_c(
            *(1, faiss.swig_ptr(turned), count, faiss.swig_ptr(chosen), faiss.swig_ptr(promise)),
            *(faiss.swig_ptr(products), faiss.swig_ptr(ids), False),
            faiss.SearchParametersIVF(nprobe=len(chosen), sel=selector),
        )
        return Shortlist(ids[ids >= 0], products[ids >= 0], np.vecdot(self.layout.errors, turned**2) ** 0.5)

    def products(self, query: np.ndarray, read: Callable[[int], bytes]) -> np.ndarray:
        """With every vector, by id."""
        self._load(np.arange(self._index.nlist), read)
        turned = np.vecdot(self.layout.axes, query)
        every_cell = faiss.SearchParametersIVF(nprobe=self._index.nlist)
        _, found, ids = self._index.range_search(turned[None], -np.inf, params=every_cell)
        products = np.zeros(8 * len(self.layout.members), np.float32)
        products[ids] = found
        return products

    def _load(self, cells: np.ndarray, read: Callable[[int], bytes]) -> None:
        for cell in np.sort(cells[~self._loaded[cells]]).tolist():
            contents, size = read(cell), int(self.layout.sizes[cell])
            ids, codes = (
                np.frombuffer(contents, np.int64, size),
                np.frombuffer(contents, np.uint8, offset=8 * size),
            )
            self._index.invlists.add_entries(cell, size, faiss.swig_ptr(ids), faiss.swig_ptr(codes))
            self._loaded[cell] = True


def _paired_axes(offsets: np.ndarray) -> np.ndarray:
    """Principal axes, the widest beside the narrowest: the two share their bits, which go where needed."""
    rising = np.linalg.eigh(offsets.T @ offsets)[1].T
    axes = np.zeros((len(rising) + len(rising) % 2, len(rising)), np.float32)
    pairs = len(rising) // 2
    axes[::2], axes[len(axes) - 2 * pairs + 1 :: 2] = rising[pairs:][::-1], rising[:pairs]
    return axes


def _new_index(quantiser: faiss.IndexFlat, centres: np.ndarray) -> faiss.IndexIVFPQFastScan:
    quantiser.add(centres)
    cells, width = centres.shape
    index = faiss.IndexIVFPQFastScan(quantiser, width, cells, width // 2, _BITS, faiss.METRIC_INNER_PRODUCT)
    index.by_residual = True
    return index


def _contents(index: faiss.IndexIVFPQFastScan, cell: int) -> bytes:
    """Its ids, then its codes in whole blocks."""
    lists = faiss.downcast_InvertedLists(index.invlists)
    if not (size := lists.list_size(cell)):
        return b""
    codes = faiss.rev_swig_ptr(lists.get_codes(cell), -(-size // lists.n_per_block) * lists.block_size)
    return faiss.rev_swig_ptr(lists.get_ids(cell), size).tobytes() + codes.tobytes()
