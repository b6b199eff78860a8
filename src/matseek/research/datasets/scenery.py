"""The shapes, cameras and lights that the materials of one shard share."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import trimesh

from matseek.errors import MatseekError
from matseek.rendering.light import Light
from matseek.rendering.render import Placement
from matseek.rendering.texture import Texture
from matseek.research.datasets.settings import SyntheticSettings
from matseek.research.datasets.shots import Shot, View
from matseek.research.datasets.sources import Folder, SyntheticSources
from matseek.research.scenes.lights import random_light
from matseek.research.scenes.meshes import Camera, read_mesh, trace_mesh
from matseek.research.scenes.shapes import plain_shape

Item = TypeVar("Item")

_SHAPES, _LIGHTS = 10, 32
_PLAIN_KINDS = ("box", "cylinder", "cloth", "floor", "wall")
_PREVIEW_SIDE = 32
_MIN_COVERAGE = 0.05
_TRIES_PER_VIEW = 6
_FILES_PER_USE = 4


def scenery_files(sources: SyntheticSources, settings: SyntheticSettings, shard: int) -> Iterator[Path]:
    """The meshes and lights that a shard reads, and the next few, which stand in for any that it skips."""
    for folder, count in ((sources.meshes, _SHAPES - _plain_shapes(settings)), (sources.lights, _LIGHTS)):
        for place in _order(folder, settings, shard * count)[: _FILES_PER_USE * count]:
            yield folder.files[place]


def _order(folder: Folder, settings: SyntheticSettings, start: int) -> np.ndarray:
    """A shard's stretch of one shuffled order, so that every file has its turn."""
    return np.roll(np.random.default_rng(settings.seed).permutation(len(folder.files)), -start)


def _plain_shapes(settings: SyntheticSettings) -> int:
    return round(_SHAPES * settings.plain_share)


class Scenery:
    """Tracing a view costs more than shading it, so a shard draws a few shapes and reuses them.

    `skipped` says why each file that was drawn and not used was passed over.
    """

    def __init__(self, sources: SyntheticSources, settings: SyntheticSettings, shard: int) -> None:
        self._random = random = np.random.default_rng([settings.seed, shard])
        self._settings = settings
        self.skipped: dict[str, str] = {}
        plain = _plain_shapes(settings)
        kinds = islice(cycle(random.permutation(_PLAIN_KINDS).tolist()), plain)
        self._shapes = [(kind, self._views(plain_shape(random, kind))) for kind in kinds]
        self._shapes += self._usable(sources.meshes, self._mesh_views, _SHAPES - plain, shard, "mesh")
        self._lights = self._usable(sources.lights, self._light, _LIGHTS, shard, "light")

    def shots(self, texture: Texture) -> Iterator[tuple[Shot, dict[str, Any]]]:
        """A material's views, each of another shape under another light, with a record of each."""
        random = self._random
        for place in islice(cycle(random.permutation(len(self._shapes))), self._settings.views):
            shape, views = self._shapes[place]
            light_name, light = self._lights[random.integers(len(self._lights))]
            turn = float(random.choice([0, np.pi / 2, random.uniform(0, 2 * np.pi)], p=[0.6, 0.2, 0.2]))
            placement = Placement(1.15 * 2 ** random.normal(0, 0.5), turn, (random.random(), random.random()))
            shot = Shot(
                views[random.integers(len(views))], texture, light, placement, random.uniform(0, 2 * np.pi)
            )
            record = {"shape": shape, "camera": asdict(shot.view.camera), "placement": asdict(placement)}
            yield shot, record | {"light": light_name, "light_turn": shot.light_turn}

    def _usable(
        self, folder: Folder, load: Callable[[Path], Item], count: int, shard: int, kind: str
    ) -> list[tuple[str, Item]]:
        found: list[tuple[str, Item]] = []
        for place in _order(folder, self._settings, shard * count):
            if len(found) == count:
                break
            file = folder.files[place]
            try:
                found.append((folder.name(file), load(file)))
            except MatseekError as error:
                self.skipped[folder.name(file)] = reason = str(error)
        if count and not found:
            raise MatseekError(f"No {kind} in {folder.root} can be used. {reason}")
        return found

    def _mesh_views(self, file: Path) -> list[View]:
        if views := self._views(read_mesh(file)):
            return views
        raise MatseekError(f"The mesh {file} is too thin: it fills under {_MIN_COVERAGE:.0%} of every view.")

    def _views(self, mesh: trimesh.Trimesh) -> list[View]:
        cameras = (self._camera() for _ in range(_TRIES_PER_VIEW * self._settings.views))
        good = (
            each for each in cameras if trace_mesh(mesh, each, _PREVIEW_SIDE).mask.mean() >= _MIN_COVERAGE
        )
        return [View(mesh, camera, self._settings.side) for camera in islice(good, self._settings.views)]

    def _camera(self) -> Camera:
        """A point of the upper hemisphere, drawn evenly by area."""
        random = self._random
        distance = random.uniform(1.6, 3.2)
        field_of_view = 2 * float(np.arctan(random.uniform(0.45, 0.72) / distance))
        return Camera(
            random.uniform(0, 2 * np.pi), float(np.arcsin(random.random())), distance, field_of_view
        )

    def _light(self, file: Path) -> Light:
        return random_light(self._random, [file])
