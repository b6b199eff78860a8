"""Find the PBR materials closest to a surface in a photo."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from matseek.errors import MatseekError
from matseek.index.filtering import Filter
from matseek.index.results import Match, MaterialInfo, Report, Root, Skipped

if TYPE_CHECKING:
    from matseek.applying import apply_materials
    from matseek.library import Library
    from matseek.selection.parts import Part

__all__ = [
    "Filter",
    "Library",
    "Match",
    "MaterialInfo",
    "MatseekError",
    "Part",
    "Report",
    "Root",
    "Skipped",
    "apply_materials",
]

# ONNX Runtime and the hub's client report usage unless these are set before they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# These bring NumPy and Pillow, which `matseek --help` should not wait for.
_LAZY = {
    "Library": "matseek.library",
    "Part": "matseek.selection.parts",
    "apply_materials": "matseek.applying",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
