"""Which cells show the same material."""

import numpy as np

from matseek.rendering.geometry import unit

# The network was trained so that sigmoid(SHARPNESS x (cosine - SAME)) is the chance of one material.
SAME, SHARPNESS = 0.5, 14
MAX_PARTS = 12
MIN_SHARE = 0.01

# The cuts are cosines.
_SEEDS, _ROUNDS = 48, 4
_MERGE_CUT = 0.55
_MEMBER_CUT = 0.45
_CLICK_CUT = 0.55
_RIVAL_CUT = 0.72  # a material less like a click than this competes with it for cells
_DRIFT = 1.0  # how far a click's vector moves to the mean of what it selects
_NEARNESS = 0.25  # what the picture's diagonal is worth, between an added and an excluded click


class Grouping:
    """A grid of unit vectors, and the materials that they fall into.

    Scores are grids from -1 to 1, positive for the cells that belong.
    """

    def __init__(self, cells: np.ndarray) -> None:
        self._shape, self._cells = cells.shape[:2], cells.reshape(-1, cells.shape[2])
        sums, sizes = _merged(*_clusters(self._cells))
        largest = np.argsort(-sizes)[:MAX_PARTS]
        self._materials = unit(sums[largest[sizes[largest] >= MIN_SHARE * len(self._cells)]])
        self._fits = _cosines(self._materials, self._cells)

    def click_scores(self, vectors: np.ndarray, places: np.ndarray, added: int) -> np.ndarray:
        """Each click has a vector, and a row and column. The first `added` add, and the others exclude."""
        own = _cosines(vectors, self._cells)
        chances = 1 + np.tanh(SHARPNESS * (own[:added] - SAME) / 2)
        wanted = unit(vectors[:added] + _DRIFT * unit(np.einsum("kn,nd->kd", chances, self._cells)))
        rivals = _cosines(wanted, self._materials).max(axis=0) < _RIVAL_CUT
        margin = _cosines(wanted, self._cells).max(axis=0) - self._fits[rivals].max(
            axis=0, initial=_CLICK_CUT
        )
        if added < len(vectors):
            # Nearness settles it where the two kinds of click are on surfaces that look the same.
            distances = np.hypot(*(np.indices(self._shape).reshape(2, 1, -1) - places.T[..., None]))
            claims = own - _NEARNESS * distances / np.hypot(*self._shape)
            margin = np.minimum(margin, claims[:added].max(axis=0) - claims[added:].max(axis=0))
        return self._scores(margin)

    def part_scores(self) -> list[np.ndarray]:
        """For each material. Cells that are like none of them are left out of all."""
        return [
            self._scores(fit - np.delete(self._fits, part, 0).max(axis=0, initial=_MEMBER_CUT))
            for part, fit in enumerate(self._fits)
        ]

    def _scores(self, margin: np.ndarray) -> np.ndarray:
        return np.tanh(SHARPNESS * margin / 2).reshape(self._shape)


def _clusters(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums and sizes of many tight clusters, by k-means from the cells least like each other."""
    centres, closest = [], np.full(len(flat), -1.0)
    for _ in range(_SEEDS):
        centres.append(flat[closest.argmin()])
        closest = np.maximum(closest, np.vecdot(flat, centres[-1]))
    sums = np.stack(centres)
    for _ in range(_ROUNDS):
        labels = _cosines(unit(sums), flat).argmax(axis=0)
        members = labels == np.unique(labels)[:, None]
        sums = np.stack([flat[each].sum(axis=0) for each in members])
    return sums, members.sum(axis=1)


def _merged(sums: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Join the two clusters whose cells are most alike on average, while they pass for one material."""
    while len(sums) > 1:
        means = sums / sizes[:, None]
        alike = _cosines(means, means) - 2 * np.eye(len(sums))
        first, second = np.unravel_index(alike.argmax(), alike.shape)
        if alike[first, second] < _MERGE_CUT:
            break
        sums[first] += sums[second]
        sizes[first] += sizes[second]
        sums, sizes = np.delete(sums, second, 0), np.delete(sizes, second)
    return sums, sizes


def _cosines(vectors: np.ndarray, flat: np.ndarray) -> np.ndarray:
    # Not `@`: BLAS would start threads that fight the model's.
    return np.einsum("kd,nd->kn", vectors, flat)
