"""Made-up pictures, with what the trunk makes of them."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from matseek.encoder.features import Int8Trunk
from matseek.encoder.pretrained import prepared_trunk
from matseek.research.selection.pictures import PictureMaker
from matseek.research.sources import Sources
from matseek.selection.cells import patch_tokens

COMPONENTS = 96  # of each block's tokens
_PICTURES_FOR_AXES = 100
_PICTURES_A_BOARD = 4


@dataclass(frozen=True, eq=False)
class Examples:
    mean: np.ndarray  # blocks x width
    axes: np.ndarray  # blocks x width x COMPONENTS
    components: np.ndarray  # pictures x rows x columns x (blocks x COMPONENTS)
    pixels: np.ndarray
    slots: np.ndarray


def make_examples(sources: Sources, count: int, seed: int) -> Examples:
    """`count` scenes, after a quarter as many boards."""
    trunk = Int8Trunk(prepared_trunk(), threads=1)
    pictures = list(islice(PictureMaker(np.random.default_rng(seed), sources), count))
    sample = np.stack(
        [patch_tokens(trunk, picture) for picture, _ in pictures[:: 1 + count // _PICTURES_FOR_AXES]]
    )
    boards = PictureMaker(np.random.default_rng([seed, 1]), sources)
    pictures = [boards.board() for _ in range(count // _PICTURES_A_BOARD)] + pictures
    pixels = np.stack([picture for picture, _ in pictures])
    mean, axes = _principal_axes(sample.reshape(-1, *sample.shape[-2:]))
    components = [
        np.einsum("rcbw,bwk->rcbk", patch_tokens(trunk, picture) - mean, axes, optimize=True).astype(
            np.float16
        )
        for picture in pixels
    ]
    slots = np.stack([slots.astype(np.int8) for _, slots in pictures])
    return Examples(mean, axes, np.reshape(components, (len(pixels), *sample.shape[1:3], -1)), pixels, slots)


def _principal_axes(tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Half whitened: the strong axes stay stronger, and the mean variance is one."""
    mean = tokens.mean(axis=0)
    centred = (tokens - mean).swapaxes(0, 1)
    variances, axes = np.linalg.eigh(centred.mT @ centred / len(tokens))
    spreads = np.sqrt(variances[:, None, -COMPONENTS:])
    return mean, axes[..., -COMPONENTS:] / np.sqrt(spreads * spreads.mean(axis=2, keepdims=True))
