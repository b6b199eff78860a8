"""How long work tells its caller how far it is."""

from collections.abc import Callable

# Called with the stage, how much is done, and the total, which is 0 when unknown.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback for a caller who wants none."""
