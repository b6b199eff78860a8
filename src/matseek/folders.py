"""Where matseek keeps things for a user."""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_FOLDERS = PlatformDirs("matseek", appauthor=False)


def cache_folder() -> Path:
    """Holds only what can be made again."""
    return _named_by("MATSEEK_CACHE") or _FOLDERS.user_cache_path


def default_library() -> Path:
    return _named_by("MATSEEK_LIBRARY") or _FOLDERS.user_data_path / "library"


def _named_by(variable: str) -> Path | None:
    """No shell expands `~` in a variable that is set on Windows, or in a service's settings."""
    return Path(os.path.expanduser(folder)) if (folder := os.environ.get(variable)) else None  # noqa: PTH111
