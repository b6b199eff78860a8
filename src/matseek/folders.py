"""Where matseek keeps things for a user."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Holds only what can be made again."""
    return Path(os.environ.get("MATSEEK_CACHE") or platformdirs.user_cache_path("matseek"))


def default_library() -> Path:
    return Path(
        os.environ.get("MATSEEK_LIBRARY")
        or platformdirs.user_data_path("matseek", appauthor=False) / "library"
    )
