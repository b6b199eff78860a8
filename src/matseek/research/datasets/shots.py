"""One view of a textured mesh, and the interface of whatever renders it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import trimesh

from matseek.rendering.geometry import GBuffer
from matseek.rendering.light import Light
from matseek.rendering.render import Placement, Render, render
from matseek.rendering.texture import Texture
from matseek.research.scenes.meshes import Camera, trace_mesh


@dataclass(frozen=True, eq=False)
class View:
    mesh: trimesh.Trimesh
    camera: Camera
    side: int


@dataclass(frozen=True, eq=False)
class Shot:
    view: View
    texture: Texture
    light: Light
    placement: Placement
    light_turn: float


class Backend(Protocol):
    def render(self, shot: Shot) -> Render: ...

    def close(self) -> None: ...


class FastBackend:
    """The product's renderer. A view is traced once, however many materials are put on it."""

    def __init__(self) -> None:
        self._traced = lru_cache(maxsize=128)(_trace)

    def render(self, shot: Shot) -> Render:
        shape = self._traced(shot.view)
        return render(shot.texture, shape, shot.light, shot.placement, light_turn=shot.light_turn)

    def close(self) -> None:
        self._traced.cache_clear()


def _trace(view: View) -> GBuffer:
    return trace_mesh(view.mesh, view.camera, view.side)
