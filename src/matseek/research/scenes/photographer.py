"""Make up the photos that a user might take of a material."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from matseek import srgb
from matseek.photos.region import Region, crop_to_mask
from matseek.rendering.geometry import GBuffer, swatch
from matseek.rendering.render import Placement, render
from matseek.rendering.texture import Texture
from matseek.research.scenes.camera import develop
from matseek.research.scenes.lights import random_light
from matseek.research.scenes.noise import log_uniform, smooth_noise

_POOL = 28
_CLOSE_UP_SIDE = 208
_FLASH_DISTANCES = (1.6, 2.0, 2.5, 3.2, 4.0)


class Photographer:
    """Draws on a small pool of shapes and lights, since making one costs more than shading it."""

    def __init__(
        self, random: np.random.Generator, make_shape: Callable[[], GBuffer], lights: Sequence[Path]
    ) -> None:
        self._random = random
        self._shapes = [make_shape() for _ in range(_POOL)]
        self._lights = [random_light(random, lights) for _ in range(_POOL)]

    def on_object(self, texture: Texture, *, careless: bool = False) -> Region:
        """A `careless` one may be badly exposed, small, on its side, or masked with some of the backdrop."""
        random = self._random
        shape = self._shapes[random.integers(_POOL)]
        turn = random.choice([0, np.pi / 2, random.uniform(0, 2 * np.pi)], p=[0.55, 0.2, 0.25])
        placement = Placement(1.15 * 2 ** random.normal(0, 0.65), turn, (random.random(), random.random()))
        light = self._lights[random.integers(_POOL)]
        view = render(texture, shape, light, placement, light_turn=random.uniform(0, 2 * np.pi))
        mask = view.mask if view.mask.any() else shape.mask
        # A backdrop bleeds into the edge as in a real picture.
        backdrop = np.exp(random.normal(-1.8, 0.7) + random.normal(0, 0.2, 3)).astype(np.float32)
        radiance = np.where(mask[..., None], view.radiance, backdrop)
        if careless:
            clutter = np.exp(0.5 * smooth_noise(random, mask.shape, int(random.integers(3, 40))))
            radiance *= np.where(mask, 1, clutter)[..., None] * 2 ** random.normal(0, 0.55)
        pixels = develop(random, radiance, mask, film=random.random() < 0.6)
        return crop_to_mask(*(_mishandled(random, pixels, mask) if careless else (pixels, mask)))

    def with_flash(self, texture: Texture) -> Region:
        """A close-up of the flat surface, lit by the camera's flash."""
        random = self._random
        shape = swatch(_CLOSE_UP_SIDE + 48, float(random.choice(_FLASH_DISTANCES)))
        placement = Placement(
            log_uniform(random, 0.7, 1.2), random.normal(0, 0.03), tuple(random.normal(0, 0.08, 2))
        )
        light = self._lights[random.integers(_POOL)]
        flash = log_uniform(random, 4, 60)
        view = render(texture, shape, light, placement, light_turn=random.uniform(0, 2 * np.pi), flash=flash)
        side = random.integers(150, _CLOSE_UP_SIDE)
        top, left = random.integers(0, len(shape.mask) - side, 2)
        radiance = view.radiance[top : top + side, left : left + side] / flash
        return crop_to_mask(develop(random, radiance, np.ones((side, side), bool), film=False))

    def of_photo(self, photo: Image.Image) -> Region:
        """Another look at a real photo: a part of it, askew, and sometimes under a ragged mask."""
        random = self._random
        pixels = np.asarray(random_crop(random, photo, smallest=0.45, skew=0.07))
        mask = np.ones(pixels.shape[:2], bool)
        if random.random() < 0.3:
            field = smooth_noise(random, mask.shape, 4)
            mask = field >= np.quantile(field[::8, ::8], random.uniform(0.1, 0.45))
        return crop_to_mask(develop(random, srgb.from_bytes(pixels), mask, film=False), mask)


def _mishandled(
    random: np.random.Generator, pixels: np.ndarray, mask: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if random.random() < 0.4:
        shifted = ndimage.shift(mask, random.normal(0, 0.03 * mask.sum() ** 0.5, 2), order=0, mode="nearest")
        mask = ndimage.maximum_filter(shifted, random.integers(1, 8)) if shifted.any() else mask
    if random.random() < 0.35:
        size = (round(len(mask) * random.uniform(0.4, 0.9)),) * 2
        smaller = np.asarray(Image.fromarray(mask).resize(size))
        if smaller.any():
            pixels, mask = np.asarray(Image.fromarray(pixels).resize(size)), smaller
    turns = random.choice([0, 1, 3], p=[0.8, 0.1, 0.1])
    return np.rot90(pixels, turns), np.rot90(mask, turns)


def random_crop(
    random: np.random.Generator, photo: Image.Image, *, smallest: float, skew: float
) -> Image.Image:
    """A square of at least `smallest` of the shorter side, its corners pulled in by up to 2 x `skew`."""
    side = min(photo.size) * log_uniform(random, smallest, 1)
    corner = random.random(2) * (np.array(photo.size) - side)
    square = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
    quad = corner + side * (square + (1 - 2 * square) * random.uniform(0, 2 * skew, (4, 2)))
    size = (max(1, round(side)),) * 2
    return photo.transform(size, Image.Transform.QUAD, quad.ravel().tolist(), Image.Resampling.BICUBIC)
