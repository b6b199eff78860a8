"""The pictures that the teacher is shown, so that the head can learn to see in them what it does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from matseek.encoder import MATERIAL_SIDE
from matseek.photos.photo import read_photo
from matseek.photos.query import read_region
from matseek.photos.region import Region, crop_to_mask
from matseek.research.scenes.noise import log_uniform
from matseek.research.sources import UNLABELLED, Sources
from matseek.research.training.subjects import SubjectMaker

LessonKind = Literal["picture-lesson", "photo-lesson", "render-lesson"]
# More of one source and class, such as bark or tyres, teach little.
_ALIKE_PHOTOS = 100
_PIXELS_FOR_A_CROP = 220
_INVENTED_SHARE = 0.6


@dataclass(frozen=True)
class Lesson:
    source: int  # a place among the pictures or the photos; 0 for a render
    label: int
    region: Region


def lesson_photos(sources: Sources) -> list[int]:
    seen: Counter[tuple[str, int]] = Counter()
    chosen = []
    for place in np.random.default_rng(0).permutation(len(sources.photos)).tolist():
        photo = sources.photos[place]
        seen[photo.source, photo.label] += 1
        if photo.label == UNLABELLED or seen[photo.source, photo.label] <= _ALIKE_PHOTOS:
            chosen.append(place)
    return chosen


def make_lessons(maker: SubjectMaker, kind: LessonKind, places: range) -> Iterator[Lesson]:
    random, sources = maker.random, maker.sources
    if kind == "picture-lesson":
        for place in places:
            whole = read_region(sources.pictures[place].path)
            crops = [_crop(random, whole) for _ in range(int(whole.mask.sum() ** 0.5 / _PIXELS_FOR_A_CROP))]
            yield from (Lesson(place, UNLABELLED, each) for each in (whole, *crops))
    elif kind == "photo-lesson":
        for place in np.take(lesson_photos(sources), places).tolist():
            photo = sources.photos[place]
            pixels = read_photo(photo.path)
            askew = random.random() < 0.3
            region = maker.photographer.of_photo(Image.fromarray(pixels)) if askew else crop_to_mask(pixels)
            yield Lesson(place, photo.label, region)
    else:
        for _ in places:
            if random.random() < _INVENTED_SHARE:
                label, material = maker.invent()
            else:
                place = maker.draw_material()
                label, material = sources.materials[place].label, maker.read(place, MATERIAL_SIDE)
            yield Lesson(0, label, maker.on_its_shape(material, label))


def _crop(random: np.random.Generator, region: Region) -> Region:
    """A box around some point of the region."""
    centre = random.choice(np.argwhere(region.mask))
    reach = region.mask.sum() ** 0.5 * log_uniform(random, 0.1, 0.3) * np.exp(random.normal(0, 0.2, 2))
    (top, left), (bottom, right) = (centre - reach).clip(0).astype(int), (centre + reach + 1).astype(int)
    return crop_to_mask(region.pixels[top:bottom, left:right], region.mask[top:bottom, left:right])
