"""A data set's folder: what it was made from, and the shards that are done."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matseek.errors import MatseekError
from matseek.progress import Progress
from matseek.research.datasets.contact_sheet import write_contact_sheet
from matseek.research.datasets.pairs import Shard, read_outcome, read_pairs, write_shard
from matseek.research.outputs import sole_use
from matseek.research.settings import digest
from matseek.workers.pool import Files, Workers

DESCRIPTION_FILE = "dataset.json"
SHEET_FILE = "contact-sheet.png"


@dataclass(frozen=True)
class Dataset:
    folder: Path
    digest: str  # of its settings and sources
    pairs: int
    skipped: dict[str, str]


def build(
    folder: Path,
    description: dict[str, Any],
    make_shard: Callable[[int], Shard],
    files: Files[int],
    shards: int,
    *,
    workers: Workers,
    progress: Progress,
) -> Dataset:
    """Make the shards that `folder` lacks. Each depends on its number alone, so a run can stop anywhere.

    Only this process writes, so a shard that two workers made is stored once.
    """
    described = folder / DESCRIPTION_FILE
    text = json.dumps(description, indent=2) + "\n"
    if described.exists() and described.read_text(encoding="utf-8") != text:
        raise MatseekError(f"{folder} holds a data set of other settings or sources. Name another folder.")
    if not described.exists() and any(folder.glob("[!.]*")):
        raise MatseekError(f"{folder} holds other files. Name an empty folder.")

    paths = [folder / f"shard-{number:05d}.parquet" for number in range(shards)]
    with sole_use(folder):
        missing = [number for number, path in enumerate(paths) if not path.exists()]
        made = workers.map(
            workers.host(make_shard, files),
            missing,
            f"Shards of {description['kind']} pairs",
            lambda stage, done, total: progress(stage, shards - total + done, shards),
        )
        for number, shard in zip(missing, made, strict=True):
            if not described.exists():  # only now, so that a run that could not start claims nothing
                described.write_text(text, encoding="utf-8")
            write_shard(paths[number], shard)

        counts, reasons = zip(*map(read_outcome, paths), strict=True)
        skipped = {source: reason for each in reasons for source, reason in each.items()}
        if not sum(counts):
            source, reason = next(iter(skipped.items()))
            raise MatseekError(f"No source gave a pair. The first was {source}: {reason}")
        if missing or not (folder / SHEET_FILE).exists():
            write_contact_sheet(folder / SHEET_FILE, read_pairs(folder), sum(counts))
    return Dataset(folder, digest(description), sum(counts), skipped)
