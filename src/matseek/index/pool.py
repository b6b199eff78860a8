"""Run a function over many inputs on a few threads."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")
Progress = Callable[[str, int, int], None]

WORKERS = min(os.cpu_count() or 1, 8)
_AHEAD = 4 * WORKERS


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback for a caller who wants none."""


def map_in_order(
    function: Callable[[Input], Output], inputs: Sequence[Input], stage: str, progress: Progress
) -> Iterator[Output]:
    """Results in the order of `inputs`. Only a few are computed ahead, so memory stays flat."""
    if not inputs:
        return
    progress(stage, 0, len(inputs))
    executor = ThreadPoolExecutor(WORKERS)
    try:
        ahead: deque[Future[Output]] = deque(executor.submit(function, value) for value in inputs[:_AHEAD])
        for done in range(len(inputs)):
            output = ahead.popleft().result()
            if done + _AHEAD < len(inputs):
                ahead.append(executor.submit(function, inputs[done + _AHEAD]))
            yield output
            progress(stage, done + 1, len(inputs))
    finally:
        executor.shutdown(cancel_futures=True)
