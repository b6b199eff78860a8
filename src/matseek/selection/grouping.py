"""Which cells show the same material."""

import numpy as np

_SAME = 0.4  # the cosine at which two cells are as likely as not to show one material
SAME, SHARPNESS = 0.5, 14
_MAX_PARTS = 12
_MIN_SHARE = 0.01


def click_scores(cells: np.ndarray, added: np.ndarray, excluded: np.ndarray) -> np.ndarray:
    """Positive for the cells that go with an added one, unless they go better with an excluded one."""
    best = (cells @ cells[added].T).max(axis=1)
    rival = (cells @ cells[excluded].T).max(axis=1, initial=_SAME)
    return np.tanh(8 * (best - rival))


def part_scores(cells: np.ndarray) -> np.ndarray:
    """For each material, a row that is positive for its cells."""
    alike = cells[::3] @ cells.T > _SAME
    free, centres = np.ones(len(cells), bool), []
    while (
        len(centres) < _MAX_PARTS
        and (members := alike[alike[:, free].sum(axis=1).argmax()] & free).mean() > _MIN_SHARE
    ):
        centres.append(cells[members].mean(axis=0))
        free &= ~members
    labels = (np.stack(centres or [cells[0]]) @ cells.T).argmax(axis=0)
    return np.where(labels == np.unique(labels)[:, None], 1.0, -1.0)
