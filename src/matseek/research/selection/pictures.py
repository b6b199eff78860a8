"""Make up photos in which the material of every pixel is known."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PIL import Image
from scipy import ndimage

from matseek import srgb
from matseek.materials.material import Material
from matseek.photos.photo import read_photo
from matseek.rendering.geometry import GBuffer
from matseek.rendering.render import Placement, render
from matseek.rendering.texture import pack_texture, resize_map
from matseek.research.scenes.camera import develop
from matseek.research.scenes.layout import (
    TracedLayout,
    random_product,
    random_room,
    trace_layout,
)
from matseek.research.scenes.lights import random_light
from matseek.research.scenes.noise import log_uniform, smooth_noise
from matseek.research.scenes.photographer import random_crop
from matseek.research.scenes.variants import add_finish, vary
from matseek.research.sources import Sources

SIDE = 280
_PICTURES_PER_LAYOUT = 3
# The sources whose photos each show one surface and nothing else.
_CLOSE_UPS = ("barkvn", "constr", "dtd", "hubert", "leathertex", "marble", "pidoko")

Picture = tuple[np.ndarray, np.ndarray]  # 8-bit pixels, and each one's slot


class PictureMaker:
    def __init__(self, random: np.random.Generator, sources: Sources) -> None:
        self._random, self._sources = random, sources
        self._close_ups = [photo for photo in sources.photos if photo.source in _CLOSE_UPS] or sources.photos
        self._lights = [random_light(random, sources.lights) for _ in range(40)]
        self._read = lru_cache(maxsize=None)(self._read_material)

    def __iter__(self) -> Iterator[Picture]:
        random = self._random
        while True:
            arrange = random_room if random.random() < 0.6 else random_product
            traced = trace_layout(random, arrange(random, self._sources.meshes), SIDE)
            yield from (self._rendered(traced) for _ in range(_PICTURES_PER_LAYOUT))
            if random.random() < 0.45:
                yield self._collage()

    def board(self) -> Picture:
        """Flat samples edge to edge, as on a mood board: no shape or shading tells them apart."""
        random = self._random
        beyond = np.indices((SIDE, SIDE)) > SIDE * random.uniform(0.25, 0.75, (2, 1, 1))
        cuts = random.permutation(2)[: random.choice(3, p=[0.15, 0.55, 0.3])]
        slots = sum((beyond[axis] << bit for bit, axis in enumerate(cuts)), np.zeros((SIDE, SIDE), int))
        plain_share = random.choice([0, 0.3, 1], p=[0.55, 0.25, 0.2])
        radiance = np.choose(slots[..., None], [self._sample(plain_share) for _ in range(slots.max() + 1)])
        photographed = random.random() < 0.3
        return self._developed(radiance, film=False) if photographed else srgb.to_bytes(radiance), slots

    def _sample(self, plain_share: float) -> np.ndarray:
        random = self._random
        if random.random() < plain_share:
            return np.full((SIDE, SIDE, 3), srgb.to_linear(random.random(3)), np.float32)
        color = self._read(int(random.integers(len(self._sources.materials)))).color
        return resize_map(np.tile(color, (int(random.integers(1, 4)),) * 2 + (1,)), SIDE, SIDE)

    def _rendered(self, traced: TracedLayout) -> Picture:
        random = self._random
        light, turn = self._lights[random.integers(len(self._lights))], random.uniform(0, 2 * np.pi)
        radiance = self._backdrop()
        plain_share, material = random.choice([0.1, 0.35, 0.7]), None
        for slot in np.unique(traced.slots[traced.shape.mask]):
            material = self._material(plain_share, material)
            mask = traced.slots == slot
            shape = GBuffer(mask, traced.shape.points[mask[traced.shape.mask]])
            placement = Placement(1.4 * 2 ** random.normal(0, 0.7), 0, (random.random(), random.random()))
            radiance[mask] = render(
                pack_texture(material), shape, light, placement, light_turn=turn
            ).radiance[mask]
        if random.random() < 0.65:
            warmth = random.normal(0.1, 0.15)
            sun = (log_uniform(random, 0.4, 5) * np.exp([warmth, 0, -warmth])).astype(np.float32)
            sunlit = ndimage.gaussian_filter(traced.sunlit, log_uniform(random, 0.5, 4))
            radiance *= (1 + sunlit[..., None] * sun) / (1 + sunlit.mean() * sun)
        if random.random() < 0.2:  # a shallow depth of field
            sharp = np.clip(smooth_noise(random, (SIDE, SIDE), 3) + 0.7, 0, 1)[..., None]
            blurred = ndimage.gaussian_filter(radiance, random.uniform(1, 2.5), axes=(0, 1))
            radiance = blurred + sharp * (radiance - blurred)
        return self._developed(radiance, film=random.random() < 0.5), traced.slots

    def _collage(self) -> Picture:
        """One to three real surfaces, which teach how uneven one material can be."""
        random = self._random
        fields = [smooth_noise(random, (SIDE, SIDE), 3) for _ in range(random.integers(1, 4))]
        slots = np.argmax(fields, axis=0)
        radiance = np.choose(slots[..., None], [self._photo(SIDE, close_up=True) for _ in fields])
        return self._developed(radiance, film=False), slots

    def _developed(self, radiance: np.ndarray, *, film: bool) -> np.ndarray:
        return develop(self._random, radiance, np.ones((SIDE, SIDE), bool), film=film)

    def _backdrop(self) -> np.ndarray:
        random = self._random
        if random.random() < 0.4:
            return self._photo(SIDE, close_up=False)
        glow = np.exp(smooth_noise(random, (SIDE, SIDE), int(random.integers(2, 8))) * random.uniform(0, 0.6))
        return glow[..., None] * self._paint()

    def _material(self, plain_share: float, previous: Material | None) -> Material:
        random = self._random
        if random.random() < plain_share:
            color = (
                self._paint()
                * np.exp(smooth_noise(random, (32, 32), 16) * random.uniform(0, 0.04))[..., None]
            )
            roughness = np.full((1, 1), random.uniform(0.15, 0.9), np.float32)
            metalness = np.full((1, 1), random.random() < 0.08, np.float32)
            return Material(color, roughness=roughness, metalness=metalness)
        kind, material = random.random(), self._read(int(random.integers(len(self._sources.materials))))
        if kind < 0.15:
            return add_finish(random, Material(self._photo(128, close_up=True)), glossy=False)
        if kind < 0.2 and previous:  # the same pattern in another colour is another material
            color = previous.color * self._paint() / (previous.color.mean(axis=(0, 1)) + 0.01)
            return replace(previous, color=np.minimum(color, 0.95))
        return vary(random, material, "fabric", material) if kind < 0.4 else material

    def _paint(self) -> np.ndarray:
        random = self._random
        tint = random.normal(0, random.choice([0.015, 0.06, 0.22]), 3)
        return srgb.to_linear(np.clip(random.beta(1.2, 0.9) * 0.85 + 0.1 + tint, 0.05, 0.96))

    def _photo(self, side: int, *, close_up: bool) -> np.ndarray:
        photos = self._close_ups if close_up else self._sources.photos
        photo = Image.fromarray(read_photo(photos[self._random.integers(len(photos))].path))
        crop = random_crop(self._random, photo, smallest=0.7, skew=0.05)
        return srgb.from_bytes(np.asarray(crop.resize((side, side))))

    def _read_material(self, number: int) -> Material:
        return replace(self._sources.materials[number].read(128), opacity=None)
