"""Expand `~`, `*` and `?`, which Windows' shells leave to each program."""

import glob
import os


def expand(argument: str) -> list[str]:
    """Typer's own way would also read `room [1].jpg` as `room 1.jpg`, and `$$` as `$`."""
    argument = os.path.expanduser(argument)  # noqa: PTH111 (it may be no path at all)
    if "*" not in argument and "?" not in argument:
        return [argument]
    return sorted(glob.glob(argument.replace("[", "[[]"), recursive=True)) or [argument]  # noqa: PTH207
