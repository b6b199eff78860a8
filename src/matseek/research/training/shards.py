"""Make subjects and lessons, and run the frozen networks over them once, into files that a rerun keeps."""

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import cast, get_args

import numpy as np
from threadpoolctl import threadpool_limits

from matseek.encoder.features import Int8Trunk, Trunk, describe
from matseek.encoder.pretrained import prepared_trunk
from matseek.progress import Progress
from matseek.research.sources import Sources
from matseek.research.training.lessons import LessonKind, lesson_photos, make_lessons
from matseek.research.training.settings import Settings
from matseek.research.training.subjects import Kind, SubjectMaker
from matseek.workers.pool import CORES, processes

_SOURCES_PER_SHARD = 96
_SECONDS_A_PICTURE, _SECONDS_A_LESSON = 0.1, 0.5


@dataclass(frozen=True)
class Shard:
    kind: Kind | LessonKind
    repeat: int
    places: range

    @property
    def is_lesson(self) -> bool:
        return self.kind in get_args(LessonKind)

    @property
    def file_name(self) -> str:
        return f"{self.kind}-{self.repeat:02d}-{self.places.start:04d}.npz"


def plan_shards(sources: Sources, settings: Settings) -> list[Shard]:
    """Each shard takes every n-th source, so that neighbours do not share its shapes and lights."""
    kinds: tuple[tuple[Kind | LessonKind, int, int], ...] = (
        ("material", len(sources.materials), settings.material_passes),
        ("careless", len(sources.materials), settings.careless_passes),
        ("photo", len(sources.photos), settings.photo_passes),
        ("variant", len(sources.materials), settings.variant_passes),
        ("invented", len(sources.materials) // 2, settings.invented_passes),
        ("picture-lesson", len(sources.pictures), 1),
        ("photo-lesson", len(lesson_photos(sources)), 1),
        ("render-lesson", len(sources.materials) * 2 // 3, 1),
    )
    shards = []
    for kind, count, passes in kinds:
        stride = -(-count // _SOURCES_PER_SHARD)
        shards += [
            Shard(kind, n, range(start, count, stride)) for n in range(passes) for start in range(stride)
        ]
    return sorted(shards, key=lambda shard: (shard.repeat, shard.places.start))


def core_seconds(shard: Shard, settings: Settings) -> float:
    """Roughly, for a laptop's core."""
    queries = settings.material_queries if shard.kind == "material" else settings.other_queries
    return len(shard.places) * (_SECONDS_A_LESSON if shard.is_lesson else (2 + queries) * _SECONDS_A_PICTURE)


def stored_subjects(work: Path, kind: Kind) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """The source, views and queries of each subject in the first pass of any run in a work folder."""
    for file in sorted(work.glob(f"features-*/{kind}-00-*.npz")):
        with np.load(file) as shard:
            yield from zip(shard["sources"], shard["views"], shard["queries"], strict=True)


def write_shards(
    folder: Path, shards: list[Shard], sources: Sources, settings: Settings, device: str, progress: Progress
) -> None:
    """On all cores."""
    folder.mkdir(parents=True, exist_ok=True)
    prepared_trunk()
    with processes(CORES) as workers:
        write = workers.host(partial(write_shard, folder, sources, settings, device), lambda shard: ())
        for _ in workers.map(write, shards, "Rendering", progress):
            pass


def write_shard(folder: Path, sources: Sources, settings: Settings, device: str, shard: Shard) -> None:
    random = np.random.default_rng([settings.seed, zlib.crc32(shard.file_name.encode())])
    # There is a worker for each core already.
    with threadpool_limits(1):
        maker, look = SubjectMaker(random, sources, settings), partial(describe, _worker_trunk(device))
        if shard.is_lesson:
            from matseek.research.training.teacher import open_teacher

            lessons = list(make_lessons(maker, cast(LessonKind, shard.kind), shard.places))
            facts = {"sources": [each.source for each in lessons], "labels": [each.label for each in lessons]}
            values = {
                "features": [look(each.region) for each in lessons],
                "answers": [open_teacher(settings.teacher, device)(each.region) for each in lessons],
            }
        else:
            facts, values = {"sources": []}, {"views": [], "queries": []}
            for place in shard.places:
                subject = maker.make(cast(Kind, shard.kind), place)
                facts["sources"].append(subject.source)
                values["views"].append(np.array([look(region) for region in subject.views]))
                values["queries"].append(np.array([look(region) for region in subject.queries]))
    partial_file = folder / f"{shard.file_name}.{os.getpid()}.partial"
    with partial_file.open("wb") as file:
        halves = {name: np.array(rows, np.float16) for name, rows in values.items()}
        np.savez(file, allow_pickle=False, **facts, **halves)
    partial_file.replace(folder / shard.file_name)


@cache
def _worker_trunk(device: str) -> Trunk:
    if device == "cpu":
        return Int8Trunk(prepared_trunk(), threads=1)
    from matseek.encoder.torch_trunk import TorchTrunk

    return TorchTrunk(device)
