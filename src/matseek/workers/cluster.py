"""Workers on a Ray cluster.

A cluster is only ever joined. Starting one starts its usage reporter, which asks cloud metadata servers
about the machine even when reporting is off.
"""

import logging
import os
import re
import socket
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError

from matseek.errors import MatseekError
from matseek.workers.devices import check_device_name, choose_device
from matseek.workers.pool import Files, Input, Output, Workers

_ANSWER_SECONDS = 10
_RETRIES = 3  # of a call whose worker died


@contextmanager
def joined(address: str, device: str, per_gpu: int) -> Iterator[Workers]:
    """A connection that the caller's program already has is used, and left open."""
    check_device_name(device)
    if not re.fullmatch(r"auto|[^/\s]+:\d{1,5}", address):
        raise MatseekError(f'A Ray cluster is named by HOST:PORT or auto, not "{address}".')
    if ray.is_initialized():
        yield _Cluster(device, per_gpu)
        return
    try:
        try:
            if address != "auto":
                # Ray would take most of a minute, and print warnings, to find that nothing is there.
                head = urlsplit(f"//{address}")
                socket.create_connection((head.hostname, head.port or 0), _ANSWER_SECONDS).close()
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.CRITICAL)
        except (OSError, RuntimeError, ValueError, RayError) as error:
            raise MatseekError(
                f"Cannot join the Ray cluster at {address}. It must be running, with this machine as one of "
                f"its nodes: {_gist(error)}"
            ) from error
        yield _Cluster(device, per_gpu)
    finally:
        ray.shutdown()


class _Cluster(Workers):
    def __init__(self, device: str, per_gpu: int) -> None:
        resources, on_gpu = ray.cluster_resources(), device == "cuda"
        cpus = resources.get("CPU", 0)
        super().__init__(int(min(cpus, per_gpu * resources.get("GPU", 0)) if on_gpu else cpus))
        if not self.count:
            raise MatseekError(f"The Ray cluster has no {'GPU' if on_gpu and cpus else 'CPU'} to work on.")
        # max_calls=0 keeps a GPU's worker, and so its model, from one call to the next.
        self._task = ray.remote(num_gpus=on_gpu / per_gpu, max_retries=_RETRIES, max_calls=0)(_run_on_node)
        self._device = device
        self._running: set[ray.ObjectRef] = set()

    def host(self, function: Callable[[Input], Output], files: Files[Input]) -> Callable[[Input], Output]:
        # In a list, or Ray would unpack it anew for every call.
        stored = [ray.put(function)]

        def call(value: Input) -> Output:
            sizes = _sizes(files(value))
            output, error = self._wait(self._task.remote(stored, value, sizes, _release(), self._device))
            if error and _sizes(files(value)) != sizes:
                return call(value)  # a file has changed meanwhile, which is not the node's fault
            if error:
                raise error
            return output

        return call

    def _wait(self, task: Any) -> Any:
        self._running.add(task)
        try:
            return ray.get(task)
        except RayError as error:
            raise MatseekError(f"A task failed on the Ray cluster: {_gist(error)}") from error
        finally:
            self._running.discard(task)

    def _abandon(self) -> None:
        for task in self._running.copy():
            ray.cancel(task)


def _run_on_node(
    stored: list[ray.ObjectRef], value: object, sizes: dict[Path, int], release: str, device: str
) -> tuple[object, Exception | None]:
    """Refusals are returned, since Ray would wrap them in its tracebacks."""
    try:
        if release != _release():
            raise MatseekError(f"{_node()} has matseek {_release()}, and this machine has {release}.")
        choose_device(device)
        _check_files(sizes)
        try:
            return _unpacked(*stored)(value), None
        finally:
            # Or a drive that dropped out meanwhile would pass for broken files.
            _check_files(sizes)
    except (MatseekError, OSError) as error:
        return None, error


@lru_cache(maxsize=2)  # an index run alternates between two
def _unpacked(stored: ray.ObjectRef) -> Callable[[object], object]:
    """Kept, so that a worker loads its model once."""
    return ray.get(stored)


def _check_files(sizes: dict[Path, int]) -> None:
    seen = _sizes(sizes)
    for path, size in sizes.items():
        if seen.get(path) != size:
            raise MatseekError(
                f"{_node()} {'has another file at' if path in seen else 'cannot read'} {path}. "
                "Every node must see the same files at the same paths."
            )


def _sizes(files: Iterable[Path]) -> dict[Path, int]:
    """Of those that can be opened."""
    sizes = {}
    for path in files:
        with suppress(OSError), path.open("rb") as file:
            sizes[path] = file.seek(0, os.SEEK_END)
    return sizes


@cache
def _release() -> str:
    return version("matseek")


def _node() -> str:
    return f"The Ray node {socket.gethostname()}"


def _gist(error: Exception) -> str:
    cause = getattr(error, "cause", None) or error
    return textwrap.shorten(str(cause), 500) or type(cause).__name__
