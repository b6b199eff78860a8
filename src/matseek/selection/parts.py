"""One material of a photo, and where it is."""

import math
from dataclasses import dataclass

import numpy as np

from matseek.index.results import Match


@dataclass(frozen=True, eq=False)
class Part:
    mask: np.ndarray  # boolean, with the photo's aspect ratio
    share: float  # of the photo, 0 to 1
    box: tuple[int, int, int, int]  # half-open, in pixels of the upright photo
    point: tuple[int, int]  # a pixel of the upright photo that lies deep inside
    matches: list[Match]


def describe_part(mask: np.ndarray, size: tuple[int, int], matches: list[Match]) -> Part:
    """`size` is the photo's."""
    across, down = size[0] / mask.shape[1], size[1] / mask.shape[0]
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    box = (
        int(columns[0] * across),
        int(rows[0] * down),
        min(size[0], math.ceil((columns[-1] + 1) * across)),
        min(size[1], math.ceil((rows[-1] + 1) * down)),
    )
    x, y = innermost(mask)
    return Part(mask, float(mask.mean()), box, (int((x + 0.5) * across), int((y + 0.5) * down)), matches)


def innermost(mask: np.ndarray) -> tuple[int, int]:
    """The column and row of a pixel that outlasts all others as the mask is worn away from its edges."""
    core = np.pad(mask, 1)
    while (
        inner := core[1:-1, 1:-1] & core[:-2, 1:-1] & core[2:, 1:-1] & core[1:-1, :-2] & core[1:-1, 2:]
    ).any():
        core[1:-1, 1:-1] = inner
    left = np.argwhere(core) - 1
    row, column = left[len(left) // 2].tolist()
    return column, row
