"""A subject is one identity to learn: a material, a variant of one, or a photo's surface."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.encoder import MATERIAL_ROLES, MATERIAL_SIDE
from matseek.materials.material import Material
from matseek.materials.reading import read_material
from matseek.photos.photo import read_photo
from matseek.photos.region import Region, crop_to_mask
from matseek.rendering.studio import index_views
from matseek.rendering.texture import pack_texture
from matseek.training.queries import Photographer, random_crop
from matseek.training.settings import Settings
from matseek.training.sources import CLASSES, UNLABELLED, SourceMaterial, Sources
from matseek.training.variants import add_finish, vary

Kind = Literal["material", "variant", "photo"]
# A photo's queries run in fours: two looks at the photo itself, then two renders of it as a texture.
PHOTO_TAKES, REAL_PHOTO_TAKES = 4, 2
_FLASH_SHARE = 0.08


@dataclass(frozen=True)
class Subject:
    source: int  # a place among the materials, or among the photos
    views: list[Region]
    queries: list[Region]


def is_held_out(material: SourceMaterial, settings: Settings) -> bool:
    return zlib.crc32(f"{settings.seed} {material.family}".encode()) / 2**32 < settings.validation_share


class SubjectMaker:
    def __init__(self, random: np.random.Generator, sources: Sources, settings: Settings) -> None:
        self._random, self._sources, self._settings = random, sources, settings
        self._photographer = Photographer(random, sources.meshes, sources.lights)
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
        # Queries come closer than the index's views, so they get the sharper maps.
        queries = self._queries(self._read(place, 2 * MATERIAL_SIDE), self._settings.material_queries)
        return Subject(place, index_views(self._read(place, MATERIAL_SIDE)), queries)

    def _variant(self) -> Subject:
        base, other = self._random.choice(len(self._variant_odds), 2, p=self._variant_odds)
        label = self._sources.materials[base].label
        name = "other" if label == UNLABELLED else CLASSES[label]
        material = vary(self._random, self._read(base, MATERIAL_SIDE), name, self._read(other, MATERIAL_SIDE))
        return Subject(base, index_views(material), self._queries(material, self._settings.other_queries))

    def _photo(self, place: int) -> Subject:
        random, photographer = self._random, self._photographer
        photo = Image.fromarray(read_photo(self._sources.photos[place].path))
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

    def _queries(self, material: Material, count: int) -> list[Region]:
        texture, photographer = pack_texture(material), self._photographer
        flashes = self._random.random(count) < _FLASH_SHARE
        return [
            photographer.with_flash(texture) if flash else photographer.on_object(texture)
            for flash in flashes
        ]

    def _read(self, place: int, side: int) -> Material:
        texture_set = self._sources.materials[place].texture_set
        return read_material(
            self._sources.material_root, texture_set, max_side=side, roles=MATERIAL_ROLES
        ).material
