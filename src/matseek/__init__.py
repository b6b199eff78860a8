"""Find the PBR materials closest to a surface in a photo."""

from typing import TYPE_CHECKING, Any

from matseek.errors import MatseekError
from matseek.index.filtering import Filter
from matseek.index.results import Match, MaterialInfo, Report, Root, Skipped

if TYPE_CHECKING:
    from matseek.library import Library

__all__ = ["Filter", "Library", "Match", "MaterialInfo", "MatseekError", "Report", "Root", "Skipped"]


def __getattr__(name: str) -> Any:
    # Library brings NumPy and Pillow, which `matseek --help` should not wait for.
    if name == "Library":
        from matseek.library import Library

        return Library
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
