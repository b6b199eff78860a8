"""Real pairs: photos and prompts to masks, and then to spheres, with no labels from people."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.photos.photo import read_photo
from matseek.photos.region import Region, crop_to_mask
from matseek.progress import Progress, silent
from matseek.research.datasets.folder import Dataset, build
from matseek.research.datasets.masks import ChosenProposals, Found, GroundedSam
from matseek.research.datasets.pairs import Pair, Picture, Shard
from matseek.research.datasets.quality import PoorPair, check_likeness, flaw, sample_square
from matseek.research.datasets.settings import RealSettings
from matseek.research.datasets.sources import Folder
from matseek.research.datasets.swatch import swatch_sphere
from matseek.research.outputs import check_apart
from matseek.workers.pool import cluster, processes

_PHOTOS_PER_SHARD = 32
_PHOTO_SIDE = 768


def build_real(
    photos: Folder,
    settings: RealSettings,
    out: Path,
    *,
    device: str = "cpu",
    ray: str | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Write the shards that `out` lacks. A photo gives one pair at most; its name and folder play no part."""
    check_apart(out, [photos.root])
    maker = _Maker(photos, settings, device)
    description = {"kind": "real", "settings": settings.model_dump(), "sources": photos.digest()}
    shards = -(-len(maker.order) // _PHOTOS_PER_SHARD)
    with processes(1) if ray is None else cluster(ray, device) as pool:
        return build(out, description, maker.shard, maker.files, shards, workers=pool, progress=progress)


class _Maker:
    def __init__(self, photos: Folder, settings: RealSettings, device: str) -> None:
        self._photos, self._settings, self._device = photos, settings, device
        self.order = np.random.default_rng(settings.seed).permutation(len(photos.files))[: settings.photos]

    def shard(self, number: int) -> Shard:
        # Loaded out here: a model that cannot be had must stop the run, and not count as a poor photo.
        shard, models = Shard(), (self._segment, self._sphere)
        for place in self._places(number):
            file = self._photos.files[place]
            name = self._photos.name(file)
            try:
                shard.pairs.append(_pair(f"{place:07d}", name, file, *models))
            except MatseekError as error:
                shard.skipped[name] = str(error)
        return shard

    def files(self, number: int) -> list[Path]:
        return [self._photos.files[place] for place in self._places(number)]

    def _places(self, number: int) -> np.ndarray:
        return self.order[number * _PHOTOS_PER_SHARD :][:_PHOTOS_PER_SHARD]

    @cached_property
    def _segment(self) -> Callable[[np.ndarray], Found]:
        kind = GroundedSam if self._settings.masks == "grounded" else ChosenProposals
        return kind(self._settings, self._device)

    @cached_property
    def _sphere(self) -> Callable[[np.ndarray, str], Region]:
        if self._settings.spheres == "swatch":
            return swatch_sphere
        with needs_extra("train"):
            from matseek.research.datasets.zest import ZestSpheres
        return ZestSpheres(self._settings, self._device)


def _pair(
    identity: str,
    name: str,
    file: Path,
    segment: Callable[[np.ndarray], Found],
    make_sphere: Callable[[np.ndarray, str], Region],
) -> Pair:
    image = Image.fromarray(read_photo(file))
    image.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    photo = np.asarray(image)
    found = segment(photo)
    patch = sample_square(photo, found.mask)
    if reason := flaw(patch):
        raise PoorPair(reason)
    sphere = make_sphere(patch, found.prompt)
    check_likeness(crop_to_mask(photo, found.mask), sphere)
    record = {"photo": name, "prompt": found.prompt, "score": round(found.score, 3), "patch_side": len(patch)}
    return Pair(
        identity, name, name, found.prompt, Picture.of(photo, found.mask), Picture.of_region(sphere), record
    )
