"""Render subjects and run the frozen trunk over them once, into files that a rerun keeps."""

import multiprocessing
import os
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from matseek.encoder.features import Int8Trunk, Trunk, describe
from matseek.encoder.pretrained import prepared_trunk
from matseek.training.settings import Settings
from matseek.training.sources import Sources
from matseek.training.subjects import Kind, SubjectMaker

_SUBJECTS_PER_SHARD = 96


@dataclass(frozen=True)
class Shard:
    kind: Kind
    repeat: int
    places: range

    @property
    def file_name(self) -> str:
        return f"{self.kind}-{self.repeat:02d}-{self.places.start:04d}.npz"


def plan_shards(sources: Sources, settings: Settings) -> list[Shard]:
    """Each shard takes every n-th source, so that neighbours do not share its shapes and lights."""
    kinds: tuple[tuple[Kind, int, int], ...] = (
        ("material", len(sources.materials), settings.material_passes),
        ("photo", len(sources.photos), settings.photo_passes),
        ("variant", len(sources.materials), settings.variant_passes),
    )
    shards = []
    for kind, count, passes in kinds:
        stride = -(-count // _SUBJECTS_PER_SHARD)
        shards += [
            Shard(kind, n, range(start, count, stride)) for n in range(passes) for start in range(stride)
        ]
    return sorted(shards, key=lambda shard: (shard.repeat, shard.places.start))


def write_shards(
    folder: Path, sources: Sources, settings: Settings, device: str, progress: Callable[[str, int, int], None]
) -> None:
    """Make the shards that `folder` lacks, on all cores."""
    folder.mkdir(parents=True, exist_ok=True)
    shards = plan_shards(sources, settings)
    missing = [shard for shard in shards if not (folder / shard.file_name).exists()]
    prepared_trunk()
    progress("Rendering", len(shards) - len(missing), len(shards))
    pool = ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))
    try:
        jobs = [pool.submit(_write_shard, folder, shard, sources, settings, device) for shard in missing]
        for done, job in enumerate(as_completed(jobs), len(shards) - len(missing) + 1):
            job.result()
            progress("Rendering", done, len(shards))
    finally:
        pool.shutdown(cancel_futures=True)


def _write_shard(folder: Path, shard: Shard, sources: Sources, settings: Settings, device: str) -> None:
    trunk = _worker_trunk(device)
    random = np.random.default_rng([settings.seed, zlib.crc32(shard.file_name.encode())])
    maker = SubjectMaker(random, sources, settings)
    places, views, queries = [], [], []
    for place in shard.places:
        subject = maker.make(shard.kind, place)
        places.append(subject.source)
        views.append([describe(trunk, region) for region in subject.views])
        queries.append([describe(trunk, region) for region in subject.queries])
    partial = folder / f"{shard.file_name}.{os.getpid()}.partial"
    with partial.open("wb") as file:
        np.savez(
            file, sources=places, views=np.array(views, np.float16), queries=np.array(queries, np.float16)
        )
    partial.replace(folder / shard.file_name)


@cache
def _worker_trunk(device: str) -> Trunk:
    # There is a worker for each core already.
    threadpool_limits(1)
    if device == "cpu":
        return Int8Trunk(prepared_trunk(), threads=1)
    from matseek.encoder.torch_trunk import TorchTrunk

    return TorchTrunk(device)
