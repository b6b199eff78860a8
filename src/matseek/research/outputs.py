"""The folders that a run writes to, and the record that it leaves beside a model."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from matseek.encoder.trained import FACTS_FILE
from matseek.errors import MatseekError

RECORD_FILE = "training.json"


def check_apart(out: Path, sources: Iterable[Path | None]) -> None:
    for source in sources:
        if source and out.resolve().is_relative_to(source.resolve()):
            raise MatseekError(f"{out} lies inside {source}, which is only to be read. Name another folder.")


def check_free(out: Path) -> None:
    """An earlier model is not replaced: a library may have been indexed with it. A half-written one is."""
    if (out / FACTS_FILE).exists() or (not (out / RECORD_FILE).exists() and any(out.glob("[!.]*"))):
        raise MatseekError(f"{out} holds a model or other files already. Name an empty folder.")


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise MatseekError(f"Another run is writing to {folder}.") from None
    with lock:
        yield


def write_record(model: Path, trained_on: Iterable[str], **facts: object) -> None:
    """The first file of a model's folder. `trained_on` names materials."""
    model.mkdir(parents=True, exist_ok=True)
    text = json.dumps(facts | {"trained_on": sorted(set(trained_on))}, indent=2)
    (model / RECORD_FILE).write_text(text + "\n", encoding="utf-8")


def read_record(model: Path) -> dict[str, Any]:
    """Empty if the model has none."""
    file = model / RECORD_FILE
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError) as error:
        raise MatseekError(f"{file} is damaged: {error}") from error
