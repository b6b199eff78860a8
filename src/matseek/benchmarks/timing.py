"""Measure a call or a whole process."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from matseek.errors import MatseekError

PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Comparison:
    """Median times, and peak resident memory where a process was measured."""

    path: str
    peer: str
    seconds: float
    peer_seconds: float
    megabytes: float | None = None
    peer_megabytes: float | None = None

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def time_call(call: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - start


def time_process(
    command: Sequence[str | Path], environment: dict[str, str] | None = None
) -> tuple[float, float]:
    """Seconds, and the most megabytes seen resident in samples 5 ms apart."""
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise MatseekError(f"{command[0]} failed: {log.read().decode(errors='replace')[-500:]}")
    return seconds, peak / 1e6
