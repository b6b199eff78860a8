"""What each pixel of a view sees, whatever the material: the G-buffer, and the two analytic shapes."""

from dataclasses import dataclass
from functools import cache

import numpy as np

UV, NORMAL, TANGENT, VIEW, FOOTPRINT, OPENNESS, NEARNESS, FIELDS = 0, 2, 5, 8, 11, 12, 13, 14


@dataclass(frozen=True, eq=False)
class GBuffer:
    """Z is up. U runs along the tangent, and V along normal x tangent, which is up in the maps."""

    mask: np.ndarray  # H x W, bool
    points: np.ndarray  # a row of FIELDS for each pixel of the mask


def assemble(
    mask: np.ndarray,
    *,
    uv: np.ndarray,
    normal: np.ndarray,
    tangent: np.ndarray,
    view: np.ndarray,
    footprint: np.ndarray | float,
    openness: np.ndarray | float = 1.0,
    nearness: np.ndarray | float = 1.0,
) -> GBuffer:
    """Gather values given for each pixel of the mask, or once for all.

    `view` points at the camera, `footprint` is a pixel's width in UV, `openness` the share of the sky
    that the point sees, and `nearness` the relative strength there of a flash on the camera.
    """
    points = np.empty((np.count_nonzero(mask), FIELDS), np.float32)
    points[:, UV : UV + 2] = uv
    points[:, NORMAL : NORMAL + 3] = normal
    points[:, TANGENT : TANGENT + 3] = unit(tangent - normal * np.vecdot(tangent, normal)[..., None])
    points[:, VIEW : VIEW + 3] = view
    points[:, FOOTPRINT], points[:, OPENNESS], points[:, NEARNESS] = footprint, openness, nearness
    return GBuffer(mask, points)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def screen_coordinates(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Rightward and upward positions of pixel centres, from -1 to 1."""
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    right, up = np.meshgrid(steps, -steps)
    return right, up


@cache
def sphere(size: int) -> GBuffer:
    """A sphere filling the picture, seen along +Y, with one tile over its visible half."""
    right, up = screen_coordinates(size)
    mask = right**2 + up**2 < 1
    right, up = right[mask], up[mask]
    front = np.sqrt(1 - right**2 - up**2)
    return assemble(
        mask,
        uv=np.column_stack([np.arctan2(right, front), np.arcsin(up)]) / np.pi + 0.5,
        normal=np.column_stack([right, -front, up]),
        tangent=np.column_stack([front, right, np.zeros_like(up)]),
        view=np.array([0.0, -1, 0]),
        footprint=2 / (size * np.pi * np.sqrt(front * np.sqrt(1 - up**2))),
    )


@cache
def swatch(size: int, distance: float = 4.0) -> GBuffer:
    """One upright tile filling the picture, seen along +Y from `distance` half-widths away."""
    right, up = (values.ravel() for values in screen_coordinates(size))
    view = unit(np.column_stack([-right, np.full_like(up, -distance), -up]))
    return assemble(
        np.ones((size, size), bool),
        uv=np.column_stack([right, up]) / 2 + 0.5,
        normal=np.array([0.0, -1, 0]),
        tangent=np.array([1.0, 0, 0]),
        view=view,
        footprint=1 / size,
        nearness=view[:, 1] ** 2,
    )
