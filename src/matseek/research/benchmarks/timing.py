"""Measure a call or a whole process."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, Self
from unittest.mock import patch

import psutil

from matseek.errors import MatseekError

PEERS = Path(__file__).parent / "peers"
_SAMPLE_SECONDS = 0.005


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the most seen resident, in samples 5 ms apart


@dataclass(frozen=True)
class Comparison:
    """Median times, and peak resident memory where a process was measured."""

    path: str
    peer: str
    seconds: float
    peer_seconds: float
    megabytes: float | None = None
    peer_megabytes: float | None = None

    @classmethod
    def of_runs(cls, path: str, peer: str, ours: Sequence[Run], theirs: Sequence[Run]) -> Self:
        seconds = (median(run.seconds for run in runs) for runs in (ours, theirs))
        return cls(path, peer, *seconds, *(max(run.megabytes for run in runs) for runs in (ours, theirs)))

    @classmethod
    def of_pairs(cls, path: str, peer: str, pairs: Sequence[tuple[Run, Run]]) -> Self:
        return cls.of_runs(path, peer, *zip(*pairs, strict=True))

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def time_call(call: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - start


def time_process(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0.0
        process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            peak = max(peak, _resident(process))
            time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise MatseekError(f"{command[0]} failed: {log.read().decode(errors='replace')[-500:]}")
    return Run(seconds, peak)


class Worker(ProcessPoolExecutor):
    """One side's own process, which stays warm between calls, and whose memory is that side's alone."""

    def __init__(self) -> None:
        super().__init__(1, get_context("spawn"))
        self._process = psutil.Process(self.submit(os.getpid).result())

    def time(self, call: Callable[..., object], *arguments: Any, **keywords: Any) -> Run:
        """The clock runs in that process, once the arguments have arrived."""
        seconds, peak = self.submit(time_call, call, *arguments, **keywords), _resident(self._process)
        while not wait([seconds], _SAMPLE_SECONDS).done:
            peak = max(peak, _resident(self._process))
        return Run(seconds.result(), peak)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Meanwhile the default library is an empty one, so a search sees the catalogue and nothing else."""
    with (
        tempfile.TemporaryDirectory(prefix="matseek-") as folder,
        patch.dict(os.environ, MATSEEK_LIBRARY=str(Path(folder, "default library"))),
    ):
        yield Path(folder)


def _resident(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return process.memory_info().rss / 1e6
    return 0
