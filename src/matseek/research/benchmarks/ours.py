"""What our side's worker runs. It imports nothing that a user's program would not."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from matseek.errors import MatseekError
from matseek.library import Library
from matseek.selection.selector import Selector


@cache
def _library() -> Library:
    return Library()


def ask(method: str, *arguments: Any, **keywords: Any) -> None:
    getattr(_library(), method)(*arguments, **keywords)


def click(photo: Path, point: list[int]) -> None:
    """Only the first click on a photo has to look at it."""
    selector = _selector(photo)
    _library().search_region(selector.region(selector.select(point)))


@lru_cache(maxsize=1)
def _selector(photo: Path) -> Selector:
    return _library().selector(photo)


def index(folder: Path, sets: int) -> None:
    if (embedded := _library().add(folder).embedded) != sets:
        raise MatseekError(f"The run embedded {embedded} sets, not {sets}, so its time is void.")
