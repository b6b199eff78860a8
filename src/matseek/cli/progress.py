"""Progress on standard error: a bar on a terminal, an occasional line in a log."""

import sys
import threading
import time
from typing import TYPE_CHECKING, Self

from matseek.cli.output import print_line, printable

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 10


class ProgressBars:
    """A `progress(stage, done, total)` callback. Leaving its `with` block clears the bar.

    It draws nothing, and does not import rich's display, until it is first called.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._display: Progress | None = None
        self._stage: str | None = None
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def __call__(self, stage: str, done: int, total: int) -> None:
        with self._lock:
            if sys.stderr.isatty():
                self._draw(stage, done, total)
            elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                print_line(f"{stage}: {_count(done, total)}", err=True)

    def clear(self) -> None:
        """Take the bar away, so that results can be printed."""
        with self._lock:
            if self._display is not None:
                self._display.stop()
            self._display = self._stage = None

    def _draw(self, stage: str, done: int, total: int) -> None:
        if self._display is None:
            self._display = _new_display()
            self._display.start()
        if stage != self._stage:
            for task in self._display.task_ids:
                self._display.remove_task(task)
            self._display.add_task(printable(stage), total=total or None, completed=done, count="")
            self._stage = stage
        (task,) = self._display.task_ids
        self._display.update(task, completed=done, total=total or None, count=_count(done, total))


def _count(done: int, total: int) -> str:
    return f"{done:,} of {total:,}" if total else f"{done:,}"


def _new_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
