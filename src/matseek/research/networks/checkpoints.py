"""Files from which an interrupted run carries on."""

from pathlib import Path

import torch


def save_whole(value: object, file: Path) -> None:
    """As `torch.save`, but an interruption leaves the earlier file or none."""
    unfinished = file.with_suffix(".partial")
    torch.save(value, unfinished)
    unfinished.replace(file)
