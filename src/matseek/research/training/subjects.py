"""A subject is one identity to learn: a material, a variant of one, an invented one, or a photo's surface."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.encoder import MATERIAL_SIDE
from matseek.materials.material import Material
from matseek.photos.photo import read_photo
from matseek.photos.region import Region, crop_to_mask
from matseek.rendering.studio import index_views
from matseek.rendering.texture import pack_texture
from matseek.research.scenes.invented import INVENTORS, random_class
from matseek.research.scenes.photographer import Photographer, random_crop
from matseek.research.scenes.shapes import hard_shape, random_shape, soft_shape
from matseek.research.scenes.variants import add_finish, vary
from matseek.research.sources import CLASSES, SourceMaterial, SourcePhoto, Sources
from matseek.research.training.settings import Settings

Kind = Literal["material", "careless", "variant", "invented", "photo"]
# A photo's queries run in fours: two looks at the photo itself, then two renders of it as a texture.
PHOTO_TAKES, REAL_PHOTO_TAKES = 4, 2
_FLASH_SHARE = 0.08
_SOFT = ("fabric", "leather")


@dataclass(frozen=True)
class Subject:
    source: int  # a place among the materials or the photos; for an invented one, among the classes
    views: list[Region]
    queries: list[Region]


def is_held_out(source: SourceMaterial | SourcePhoto, settings: Settings) -> bool:
    if isinstance(source, SourcePhoto) and source.source in settings.validation_sources:
        return True
    return zlib.crc32(f"{settings.seed} {source.family}".encode()) / 2**32 < settings.validation_share


class SubjectMaker:
    def __init__(self, random: np.random.Generator, sources: Sources, settings: Settings) -> None:
        self.random, self.sources, self._settings = random, sources, settings
        self.photographer = Photographer(
            random, partial(random_shape, random, sources.meshes), sources.lights
        )
        counts = Counter(material.label for material in sources.materials)
        # Scarce classes get more than their share of variants.
        odds = [
            0 if is_held_out(each, settings) else counts[each.label] ** -0.4 for each in sources.materials
        ]
        self._variant_odds = np.array(odds) / sum(odds)

    def make(self, kind: Kind, place: int) -> Subject:
        if kind == "photo":
            return self._photo(place)
        if kind == "variant":
            return self._variant()
        if kind == "invented":
            label, material = self.invent()
            shown = [self.on_its_shape(material, label) for _ in range(self._settings.other_queries)]
            return Subject(label, index_views(material), shown)
        # Queries come closer than the index's views, so they get the sharper maps.
        careless = kind == "careless"
        count = self._settings.other_queries if careless else self._settings.material_queries
        queries = self._queries(self.read(place, 2 * MATERIAL_SIDE), count, careless)
        # Small maps must find the same photos as large ones.
        indexed = self.read(place, MATERIAL_SIDE // 2 if careless else MATERIAL_SIDE)
        return Subject(place, index_views(indexed), queries)

    def draw_material(self) -> int:
        return int(self.random.choice(len(self._variant_odds), p=self._variant_odds))

    def invent(self) -> tuple[int, Material]:
        name = random_class(self.random)
        return CLASSES.index(name), INVENTORS[name](self.random)

    def on_its_shape(self, material: Material, label: int) -> Region:
        """Mostly in the form that things of its class take."""
        typical = self._of_soft if CLASSES[label] in _SOFT else self._of_hard
        photographer = typical if self.random.random() < 0.7 else self.photographer
        return photographer.on_object(pack_texture(material))

    @cached_property
    def _of_soft(self) -> Photographer:
        return Photographer(self.random, partial(soft_shape, self.random), self.sources.lights)

    @cached_property
    def _of_hard(self) -> Photographer:
        make_shape = partial(hard_shape, self.random, self.sources.meshes)
        return Photographer(self.random, make_shape, self.sources.lights)

    def _variant(self) -> Subject:
        base, other = self.random.choice(len(self._variant_odds), 2, p=self._variant_odds)
        label = self.sources.materials[base].label
        material = vary(
            self.random, self.read(base, MATERIAL_SIDE), CLASSES[label], self.read(other, MATERIAL_SIDE)
        )
        return Subject(base, index_views(material), self._queries(material, self._settings.other_queries))

    def _photo(self, place: int) -> Subject:
        random, photographer = self.random, self.photographer
        photo = Image.fromarray(read_photo(self.sources.photos[place].path))
        photo.thumbnail((2 * MATERIAL_SIDE,) * 2)
        color = srgb.from_bytes(np.asarray(random_crop(random, photo, smallest=0.6, skew=0)))
        material = add_finish(random, Material(color), glossy=random.random() < 0.5)
        if material.normal is not None:
            # Relief that is in the normal map is no longer baked into the colour.
            mean = color.mean(axis=(0, 1))
            material = replace(material, color=mean + (color - mean) * random.uniform(0.4, 1))
        texture = pack_texture(material)
        whole = random.random() < 0.5
        takes = (
            lambda: crop_to_mask(np.asarray(photo)) if whole else photographer.of_photo(photo),
            lambda: photographer.of_photo(photo),
            lambda: photographer.with_flash(texture),
            lambda: photographer.on_object(texture),
        )
        queries = [takes[turn % PHOTO_TAKES]() for turn in range(self._settings.other_queries)]
        return Subject(place, index_views(material), queries)

    def _queries(self, material: Material, count: int, careless: bool = False) -> list[Region]:
        texture, photographer = pack_texture(material), self.photographer
        flashes = self.random.random(count) < _FLASH_SHARE
        return [
            photographer.with_flash(texture) if flash else photographer.on_object(texture, careless=careless)
            for flash in flashes
        ]

    def read(self, place: int, side: int) -> Material:
        return self.sources.materials[place].read(side)
