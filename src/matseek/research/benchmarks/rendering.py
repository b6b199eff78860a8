"""One scene through our renderer and through Cycles."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import trimesh

from matseek import srgb
from matseek.materials.material import Material
from matseek.rendering.geometry import GBuffer, unit
from matseek.rendering.render import Placement, Render, render
from matseek.rendering.studio import studio_light
from matseek.rendering.texture import pack_texture
from matseek.research.benchmarks.timing import Comparison, time_call
from matseek.research.datasets.cycles import CyclesBackend
from matseek.research.datasets.shots import Shot, View
from matseek.research.scenes.meshes import Camera, trace_mesh
from matseek.research.scenes.noise import smooth_noise
from matseek.research.scenes.shapes import VIEW_SIDE

_VIEWS = 5


@dataclass(frozen=True, eq=False)
class Scene:
    mesh: trimesh.Trimesh
    material: Material
    cameras: list[Camera]


def sample_scene(views: int) -> Scene:
    """A bumpy, blotchy ring, seen from around it."""
    random = np.random.default_rng(0)
    fields = np.dstack([smooth_noise(random, (512, 512), 14) for _ in range(6)])
    material = Material(
        color=np.clip(0.35 + 0.12 * fields[..., :3], 0, 1),
        normal=unit(np.dstack([0.25 * fields[..., 3:5], np.ones((512, 512), np.float32)])),
        roughness=np.clip(0.5 + 0.1 * fields[..., 5], 0, 1),
    )
    cameras = [Camera(2 * np.pi * view / views, 0.8, 2.0, 0.55) for view in range(views)]
    return Scene(trimesh.creation.torus(0.32, 0.18, 96, 48), material, cameras)


def cycles_views(scene: Scene, blender_python: Path) -> tuple[list[Render], list[float]]:
    """Each view under the studio light at 16 samples, and its seconds.

    In the peer's favour, it has no backdrop to shade and keeps its scene between views.
    """
    texture = pack_texture(scene.material)
    views = [View(scene.mesh, camera, VIEW_SIDE) for camera in scene.cameras]
    with closing(CyclesBackend(blender_python, samples=16)) as cycles:
        return [
            cycles.render(Shot(view, texture, studio_light(), Placement(), 0)) for view in views
        ], cycles.seconds


def training_view(blender_python: Path) -> list[Comparison]:
    """We use one core and Cycles all. Training shades each traced view with many materials."""
    scene = sample_scene(_VIEWS)
    peer = median(cycles_views(scene, blender_python)[1])
    texture = pack_texture(scene.material)

    def picture(shape: GBuffer) -> np.ndarray:
        return srgb.to_bytes(render(texture, shape, studio_light()).radiance)

    shading = median(
        time_call(picture, trace_mesh(scene.mesh, camera, VIEW_SIDE)) for camera in scene.cameras
    )
    tracing = median(time_call(trace_mesh, scene.mesh, camera, VIEW_SIDE) for camera in scene.cameras)
    return [
        Comparison("View of a traced shape", "Cycles, 16 samples", shading, peer),
        Comparison("First view of a shape, with tracing", "Cycles, 16 samples", shading + tracing, peer),
    ]
