"""What a side-car file says of a material."""

from dataclasses import dataclass, field
from typing import NamedTuple

from matseek.materials.texture_set import ColorSpace

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}


class Reference(NamedTuple):
    """A map that a side-car names."""

    role: str
    path: str  # relative to the side-car
    channel: str | None = None
    inverted: bool = False
    color_space: ColorSpace | None = None


@dataclass
class Description:
    name: str  # the material's name or id; "" if the side-car gives none
    references: list[Reference] = field(default_factory=list)  # best first
    tags: tuple[str, ...] = ()
    physical_size: tuple[float, float] | None = None


def size_in_metres(width: object, height: object, unit: str) -> tuple[float, float] | None:
    """None unless both are positive numbers: vendors write 0 or null for unknown."""
    try:
        size = tuple(round(float(str(side)) * METRES[unit], 6) for side in (width, height))
    except (ValueError, KeyError):
        return None
    return (size[0], size[1]) if all(0 < side < float("inf") for side in size) else None
