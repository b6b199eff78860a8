"""FAISS's inverted file: vectors sorted into cells of similar ones, at two bits a number.

Its products are only estimates. It is taken apart into arrays, and not saved in FAISS's own format, so that
a search can load just the cells that it looks in.

Each centre has two cells: one for the vectors nearest to it, and a spare one for those that chose it second.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    faiss: Any  # its stubs miss much of its Python interface
else:
    import faiss

_BITS = 4  # for each pair of numbers: the size that FAISS scans in SIMD registers
_CENTRES_PER_ROOT = 2  # of the number of vectors
_SAMPLES_PER_CENTRE = 40
_ROUNDS = 6
_CODEBOOK_SAMPLES = 4096
_BLOCK = 2048
_SECOND_CHOICES = 16
_ASIDE = 2  # how much a second centre is shunned for lying the same way as the first

Read = Callable[[int], bytes]  # gives a cell's contents


@dataclass(frozen=True, eq=False)
class Layout:
    """What every search needs, whichever cells it looks in."""

    axes: np.ndarray  # rows; the rest is in these coordinates
    centres: np.ndarray
    codebook: np.ndarray
    errors: np.ndarray  # the mean square of what coding loses of each number
    sizes: np.ndarray  # of the first cells, then of the spare ones
    members: np.ndarray  # a bit for each id


class Shortlist(NamedTuple):
    ids: np.ndarray
    products: np.ndarray
    error: float  # the standard deviation of those
    cutoff: float  # no product that was left off for lack of room is larger


def sort_into_cells(
    ids: np.ndarray, read: Callable[[np.ndarray], np.ndarray], progress: Callable[[int], None]
) -> tuple[Layout, list[bytes]]:
    """The layout and each cell's contents. `read` gives the vectors of some of the ids, which are sorted."""
    count, random = _CENTRES_PER_ROOT * isqrt(len(ids)), np.random.default_rng(0)
    sample = read(np.sort(random.permutation(ids)[: _SAMPLES_PER_CENTRE * count]))
    means = faiss.Kmeans(sample.shape[1], count, niter=_ROUNDS, min_points_per_centroid=1)
    means.train(sample)
    # Not the same sample, which lies closer to the centres than the rest does.
    sample = read(np.sort(random.permutation(ids)[:_CODEBOOK_SAMPLES]))
    offsets = np.vstack([sample - means.centroids[choice] for choice in _two_centres(sample, means)])
    axes = _paired_axes(offsets)
    centres, offsets = means.centroids @ axes.T, offsets @ axes.T

    index = _new_index(faiss.IndexIVFPQ, centres)
    index.quantizer.add(centres)  # again, for the spare cells
    index.pq.train(offsets)
    errors = np.square(offsets - index.pq.decode(index.pq.compute_codes(offsets))).mean(axis=0)
    for start in range(0, len(ids), _BLOCK):
        progress(start)
        vectors = read(block := ids[start : start + _BLOCK])
        turned, (first, second) = vectors @ axes.T, _two_centres(vectors, means)
        for cells in (np.ascontiguousarray(first), count + second):
            index.add_core(len(block), *map(faiss.swig_ptr, (turned, block, cells)))

    packed = faiss.IndexIVFPQFastScan(index)
    sizes = np.array([packed.get_list_size(cell) for cell in range(packed.nlist)])
    members = np.packbits(np.bincount(ids) > 0, bitorder="little")
    layout = Layout(axes, centres, faiss.vector_to_array(index.pq.centroids), errors, sizes, members)
    return layout, [_contents(packed, cell) for cell in range(packed.nlist)]


class Cells:
    """Loads each cell when it is first needed. Not for two threads at once."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._index = _new_index(faiss.IndexIVFPQFastScan, layout.centres)
        faiss.copy_array_to_vector(layout.codebook, self._index.pq.centroids)
        self._loaded = layout.sizes == 0
        self._firsts, self._around = np.arange(len(layout.centres)), layout.sizes.reshape(2, -1).sum(axis=0)
        self.size = int(self._around.sum()) // 2

    def best(self, query: np.ndarray, count: int, reach: int, allowed: np.ndarray, read: Read) -> Shortlist:
        """Up to `count`, from the likeliest cells that hold `reach` vectors. `allowed` has a bit an id."""
        turned = np.vecdot(self.layout.axes, query)
        promise = np.vecdot(self.layout.centres, turned)
        cells = np.argsort(-promise)
        if reach < self.size:
            cells = cells[: np.searchsorted(self._around[cells].cumsum(), reach) + 1]
            cells = np.stack([cells, cells + len(promise)], axis=1).ravel()
        self._load(cells, read)
        promise, selector = promise[cells % len(promise)], faiss.IDSelectorBitmap(allowed)
        products, found = np.empty(count, np.float32), np.empty(count, np.int64)
        # The Python wrapper of this call takes no selector.
        self._index.search_preassigned_c(
            *(1, faiss.swig_ptr(turned), count, *map(faiss.swig_ptr, (cells, promise, products, found))),
            *(False, faiss.SearchParametersIVF(nprobe=len(cells), sel=selector)),
        )
        ids, places, times = np.unique(found[found >= 0], return_inverse=True, return_counts=True)
        means = np.bincount(places, products[found >= 0]) / times
        error = np.vecdot(self.layout.errors, turned**2) ** 0.5
        return Shortlist(ids, means, error, products[-1] if found[-1] >= 0 else -np.inf)

    def products(self, query: np.ndarray, read: Read) -> np.ndarray:
        """With every vector, by id."""
        self._load(self._firsts, read)
        turned = np.vecdot(self.layout.axes, query)
        first_cells = faiss.SearchParametersIVF(nprobe=len(self._firsts))
        _, found, ids = self._index.range_search(turned[None], -np.inf, params=first_cells)
        products = np.zeros(8 * len(self.layout.members), np.float32)
        products[ids] = found
        return products

    def _load(self, cells: np.ndarray, read: Read) -> None:
        for cell in np.sort(cells[~self._loaded[cells]]).tolist():
            contents, size = read(cell), int(self.layout.sizes[cell])
            ids = np.frombuffer(contents, np.int64, size)
            codes = np.frombuffer(contents, np.uint8, offset=ids.nbytes)
            self._index.invlists.add_entries(cell, size, faiss.swig_ptr(ids), faiss.swig_ptr(codes))
            self._loaded[cell] = True


def _two_centres(vectors: np.ndarray, means: Any) -> tuple[np.ndarray, np.ndarray]:
    """The nearest; and a near one in another direction, which a query that overlooks the first may not."""
    distances, near = means.index.search(vectors, min(_SECOND_CHOICES, means.k))
    away = vectors - means.centroids[near[:, 0]]
    along = np.stack([np.vecdot(vectors - means.centroids[other], away) for other in near.T[1:]], axis=1)
    costs = distances[:, 1:] + _ASIDE * along**2 / np.maximum(distances[:, :1], 1e-9)
    return near[:, 0], near[np.arange(len(near)), 1 + costs.argmin(axis=1)]


def _paired_axes(offsets: np.ndarray) -> np.ndarray:
    """Principal axes, the widest beside the narrowest: the two share their bits, which go where needed."""
    rising = np.linalg.eigh(offsets.T @ offsets)[1].T
    axes = np.zeros((len(rising) + len(rising) % 2, len(rising)), np.float32)
    pairs = len(rising) // 2
    axes[::2], axes[len(axes) - 2 * pairs + 1 :: 2] = rising[pairs:][::-1], rising[:pairs]
    return axes


def _new_index(kind: Any, centres: np.ndarray) -> Any:
    count, width = centres.shape
    index = kind(faiss.IndexFlatIP(width), width, 2 * count, width // 2, _BITS, faiss.METRIC_INNER_PRODUCT)
    index.quantizer.add(centres)
    index.by_residual = index.is_trained = True
    return index


def _contents(index: Any, cell: int) -> bytes:
    """Its ids, then its codes in whole blocks."""
    lists = faiss.downcast_InvertedLists(index.invlists)
    if not (size := lists.list_size(cell)):
        return b""
    codes = faiss.rev_swig_ptr(lists.get_codes(cell), -(-size // lists.n_per_block) * lists.block_size)
    return faiss.rev_swig_ptr(lists.get_ids(cell), size).tobytes() + codes.tobytes()
