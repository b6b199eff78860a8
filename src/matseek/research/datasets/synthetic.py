"""Synthetic pairs: meshes x materials x lights, from points of the upper hemisphere."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from matseek.encoder import MATERIAL_SIDE
from matseek.errors import MatseekError
from matseek.materials.material import Material
from matseek.progress import Progress, silent
from matseek.rendering.render import Render
from matseek.rendering.studio import sphere_view
from matseek.rendering.texture import pack_texture
from matseek.research.datasets.cycles import CyclesBackend
from matseek.research.datasets.folder import Dataset, build
from matseek.research.datasets.pairs import Pair, Picture, Shard
from matseek.research.datasets.scenery import Scenery, scenery_files
from matseek.research.datasets.settings import SyntheticSettings
from matseek.research.datasets.shots import Backend, FastBackend
from matseek.research.datasets.sources import SyntheticSources
from matseek.research.outputs import check_apart
from matseek.research.scenes.camera import develop
from matseek.research.sources import SourceMaterial, class_of
from matseek.workers.pool import CORES, cluster, processes

_MATERIALS_PER_SHARD = 128
_BACKDROP = np.float32(0.18)


def build_synthetic(
    sources: SyntheticSources,
    settings: SyntheticSettings,
    out: Path,
    *,
    blender_python: Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Write the shards that `out` lacks. Cycles spreads each view over the cores, so it gets one worker."""
    check_apart(out, [sources.material_root, sources.meshes.root, sources.lights.root])
    description = {"kind": "synthetic", "settings": settings.model_dump(), "sources": sources.digest()}
    shards = settings.passes * _shards_per_pass(sources)
    make, files = partial(make_shard, sources, settings, blender_python), partial(_files, sources, settings)
    local = min(workers or (1 if settings.backend == "cycles" else CORES), shards)
    with processes(local) if ray is None else cluster(ray) as pool:
        return build(out, description, make, files, shards, workers=pool, progress=progress)


def make_shard(
    sources: SyntheticSources, settings: SyntheticSettings, blender_python: Path | None, number: int
) -> Shard:
    with threadpool_limits(1), closing(_open_backend(settings, blender_python)) as backend:
        scenery = Scenery(sources, settings, number)
        shard = Shard(skipped=scenery.skipped)
        for place in _places(sources, settings, number):
            source = sources.materials[place]
            try:
                sphere = sphere_picture(source)
                # The camera comes closer than the sphere's, so it gets sharper maps.
                material = source.read(2 * settings.side)
            except MatseekError as error:
                shard.skipped[source.texture_set.name] = str(error)
                continue
            pairs = list(_pairs(source, material, sphere, scenery, backend, settings, (number, place)))
            shard.pairs += pairs
            if not pairs:
                shard.skipped[source.texture_set.name] = "Its opacity map leaves nothing of any view."
    return shard


def sphere_picture(material: SourceMaterial) -> Picture:
    """The sphere that `matseek index` would embed."""
    return Picture.of_region(sphere_view(material.read(MATERIAL_SIDE)))


def _places(sources: SyntheticSources, settings: SyntheticSettings, number: int) -> list[int]:
    """Of a shard's materials among all."""
    stride = _shards_per_pass(sources)
    order = np.random.default_rng([settings.seed, number // stride, 1]).permutation(len(sources.materials))
    return order[number % stride :: stride].tolist()


def _files(sources: SyntheticSources, settings: SyntheticSettings, number: int) -> Iterator[Path]:
    for place in _places(sources, settings, number):
        maps = sources.materials[place].texture_set.maps
        yield from (sources.material_root / source.path for source in maps.values())
    yield from scenery_files(sources, settings, number)


def _pairs(
    source: SourceMaterial,
    material: Material,
    sphere: Picture,
    scenery: Scenery,
    backend: Backend,
    settings: SyntheticSettings,
    address: tuple[int, int],
) -> Iterator[Pair]:
    material_class = class_of(source.label)
    for view, (shot, record) in enumerate(scenery.shots(pack_texture(material))):
        rendered = backend.render(shot)
        if rendered.mask.any():
            seed = [settings.seed, *address, view]
            record |= {"backend": settings.backend, "develop_seed": seed}
            identity = "{:05d}-{:06d}-{:02d}".format(*address, view)
            name = source.texture_set.name
            yield Pair(
                identity, name, source.family, material_class, _photograph(rendered, seed), sphere, record
            )


def _photograph(rendered: Render, seed: list[int]) -> Picture:
    random = np.random.default_rng(seed)
    radiance = np.where(rendered.mask[..., None], rendered.radiance, _BACKDROP)
    return Picture.of(develop(random, radiance, rendered.mask, film=random.random() < 0.6), rendered.mask)


def _shards_per_pass(sources: SyntheticSources) -> int:
    return -(-len(sources.materials) // _MATERIALS_PER_SHARD)


def _open_backend(settings: SyntheticSettings, blender_python: Path | None) -> Backend:
    if settings.backend == "fast":
        return FastBackend()
    if blender_python is None:
        raise MatseekError("Cycles needs a Python that has bpy: name it with --blender-python.")
    return CyclesBackend(blender_python, settings.samples)
