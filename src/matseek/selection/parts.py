"""One material of a photo, and where it is."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from matseek.index.results import Match
from matseek.photos.orientation import Box


class Place(NamedTuple):
    share: float  # of the photo, 0 to 1
    box: Box  # half-open, in pixels of the upright photo
    point: tuple[int, int]  # a pixel of the upright photo that lies deep inside


@dataclass(frozen=True, eq=False)
class Part:
    """A mask with the photo's aspect ratio, its `Place`, and what a search found for it."""

    mask: np.ndarray
    share: float
    box: Box
    point: tuple[int, int]
    matches: list[Match]


def place_of(mask: np.ndarray, size: tuple[int, int]) -> Place:
    """Where a mask lies on a photo of `size`."""
    across, down = size[0] / mask.shape[1], size[1] / mask.shape[0]
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    box = (
        int(columns[0] * across),
        int(rows[0] * down),
        min(size[0], math.ceil((columns[-1] + 1) * across)),
        min(size[1], math.ceil((rows[-1] + 1) * down)),
    )
    x, y = innermost(mask)
    return Place(float(mask.mean()), box, (int((x + 0.5) * across), int((y + 0.5) * down)))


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
