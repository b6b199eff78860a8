"""Which cells show the same material."""

import numpy as np

# The network was trained so that sigmoid(SHARPNESS x (cosine - SAME)) is the chance of one material.
SAME, SHARPNESS = 0.5, 14
MAX_PARTS = 12
MIN_SHARE = 0.01

_CLICK_CUT = 0.55
_DRIFT = 1.0  # how far a click's vector moves to the mean of what it selects
_NEARNESS = 0.25  # the cosine that the picture's diagonal is worth, between an added and an excluded click
_SEEDS, _ROUNDS = 48, 4
_MERGE_CUT = 0.55
_MEMBER_CUT = 0.45


def click_scores(cells: np.ndarray, vectors: np.ndarray, places: np.ndarray, added: int) -> np.ndarray:
    """From -1 to 1 for each cell of the grid, and positive where selected.

    Each click has a vector, and a row and column. The first `added` of them add, and the others exclude.
    """
    flat = cells.reshape(-1, cells.shape[2])
    own = _cosines(vectors, flat)
    typical = _unit(np.einsum("kn,nd->kd", 1 + np.tanh(SHARPNESS * (own[:added] - SAME) / 2), flat))
    margin = _cosines(_unit(vectors[:added] + _DRIFT * typical), flat).max(axis=0) - _CLICK_CUT
    if added < len(vectors):
        # Nearness settles it where the two kinds of click are on surfaces that look the same.
        distances = np.hypot(*(np.indices(cells.shape[:2]).reshape(2, 1, -1) - places.T[..., None]))
        claims = own - _NEARNESS * distances / np.hypot(*cells.shape[:2])
        margin = np.minimum(margin, claims[:added].max(axis=0) - claims[added:].max(axis=0))
    return np.tanh(SHARPNESS * margin / 2).reshape(cells.shape[:2])


def part_scores(cells: np.ndarray) -> np.ndarray:
    """As `click_scores`, for each material. Cells that are like none of them are left out of all."""
    flat = cells.reshape(-1, cells.shape[2])
    sums, sizes = _merged(*_clusters(flat))
    largest = np.argsort(-sizes)[:MAX_PARTS]
    kept = largest[sizes[largest] >= min(MIN_SHARE * len(flat), sizes.max())]
    cosines = _cosines(_unit(sums[kept]), flat)
    rivals = np.stack(
        [np.delete(cosines, part, 0).max(axis=0, initial=_MEMBER_CUT) for part in range(len(kept))]
    )
    return np.tanh(SHARPNESS * (cosines - rivals) / 2).reshape(-1, *cells.shape[:2])


def _clusters(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums and sizes of many tight clusters, by k-means from the cells least like each other."""
    centres, closest = [], np.full(len(flat), -1.0)
    for _ in range(_SEEDS):
        centres.append(flat[closest.argmin()])
        closest = np.maximum(closest, np.vecdot(flat, centres[-1]))
    sums = np.stack(centres)
    for _ in range(_ROUNDS):
        labels = _cosines(_unit(sums), flat).argmax(axis=0)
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


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
