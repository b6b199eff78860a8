"""Run a function over many inputs, in order: on threads, in processes or on a Ray cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TypeVar

from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.progress import Progress

Input = TypeVar("Input")
Output = TypeVar("Output")
Files = Callable[[Input], Iterable[Path]]

# A farm's job, or a container, may be given only a few of its machine's.
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_MOST_PROCESSES_ON_WINDOWS = 61  # Python refuses more
_AHEAD_OF_EACH = 4


class Workers:
    """`count` threads. For the other kinds, each thread hands its calls on and waits for the answer."""

    def __init__(self, count: int) -> None:
        self.count = count

    def host(self, function: Callable[[Input], Output], files: Files[Input]) -> Callable[[Input], Output]:
        """`function`, to be run by a worker. `files` names what an input reads, which a worker must see."""
        return function

    def map(
        self, function: Callable[[Input], Output], inputs: Sequence[Input], stage: str, progress: Progress
    ) -> Iterator[Output]:
        """Results in the order of `inputs`. Only a few are computed ahead, so memory stays flat."""
        if not inputs:
            return
        progress(stage, 0, len(inputs))
        with closing(self._results(function, inputs)) as results:
            for done, output in enumerate(results, 1):
                yield output
                progress(stage, done, len(inputs))

    def _results(
        self, function: Callable[[Input], Output], inputs: Sequence[Input]
    ) -> Generator[Output, None, None]:
        if self.count == 1:  # on the caller's thread, where Ctrl+C reaches it
            yield from map(function, inputs)
            return
        threads = ThreadPoolExecutor(self.count)
        ahead: deque[Future[Output]] = deque()
        try:
            for value in inputs:
                ahead.append(threads.submit(function, value))
                if len(ahead) > _AHEAD_OF_EACH * self.count:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            self._abandon()
            threads.shutdown()

    def _abandon(self) -> None:
        """End the calls that nobody waits for any more, if they would not end by themselves."""


class _Processes(Workers):
    def __init__(self, count: int, executor: Executor) -> None:
        super().__init__(count)
        self._executor = executor

    def host(self, function: Callable[[Input], Output], files: Files[Input]) -> Callable[[Input], Output]:
        def call(value: Input) -> Output:
            try:
                return self._executor.submit(function, value).result()
            except BrokenExecutor as error:
                raise MatseekError(
                    "A worker process died, perhaps for lack of memory. Run this again to carry on."
                ) from error

        return call


THREADS = Workers(min(CORES, 8))
map_in_order = THREADS.map


@contextmanager
def processes(count: int) -> Iterator[Workers]:
    """For work that holds Python's lock. One process is this one."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    if count == 1:
        yield Workers(1)
        return
    if sys.platform == "win32":
        count = min(count, _MOST_PROCESSES_ON_WINDOWS)
    with ProcessPoolExecutor(count, get_context("spawn")) as executor:
        yield _Processes(count, executor)


def cluster(address: str, device: str = "cpu", *, per_gpu: int = 1) -> AbstractContextManager[Workers]:
    """A worker for each CPU of a running Ray cluster; on "cuda", `per_gpu` for each GPU."""
    # Ray reads these as it is imported.
    for name, value in _RAY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with needs_extra("ray"):
        from matseek.workers.cluster import joined
    return joined(address, device, per_gpu)


_RAY_DEFAULTS = {
    # Or Ray looks up the route to a public DNS server to learn this machine's address, which its node knows.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Or it tries twenty times over to join a cluster that has gone.
    "RAY_NUM_REDIS_GET_RETRIES": "1",
}
