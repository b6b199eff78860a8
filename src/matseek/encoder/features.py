"""What the frozen trunk makes of a region: the input of the trained head."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from matseek.encoder.color_statistics import COLOR_FEATURES, color_statistics
from matseek.encoder.patches import Patches, cut_patches
from matseek.encoder.runtime import open_session
from matseek.encoder.trunk_spec import TRUNK_FEATURES, tokens_output
from matseek.photos.region import Region

FEATURES = TRUNK_FEATURES + COLOR_FEATURES

Trunk = Callable[[Patches], np.ndarray]


def describe(trunk: Trunk, region: Region) -> np.ndarray:
    """The FEATURES numbers that describe a region."""
    patches = cut_patches(region)
    return np.concatenate([trunk(patches), color_statistics(patches)])


class Int8Trunk:
    """Runs one region at a time: a batch would share quantisation ranges, and change each other's results."""

    def __init__(self, graph: Path, threads: int | None = None) -> None:
        self._session = open_session(graph, threads)

    def __call__(self, patches: Patches) -> np.ndarray:
        return self._run(patches, ["features"])[0].ravel()

    def tokens(self, patches: Patches, blocks: Sequence[int]) -> np.ndarray:
        """A row for each patch: its tokens after each of some pooled blocks, side by side."""
        return np.concatenate(self._run(patches, [tokens_output(block) for block in blocks]), axis=2)[0, 1:]

    def _run(self, patches: Patches, outputs: list[str]) -> list[np.ndarray]:
        inputs = {
            "patches": patches.pixels.reshape(1, len(patches.pixels), -1).astype(np.float32),
            "positions": patches.positions[None],
            "weights": patches.weights[None, None],
        }
        return self._session.run(outputs, inputs)
