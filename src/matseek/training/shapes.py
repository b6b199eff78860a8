"""Random views of meshes and of the plain shapes that rooms and buildings are made of."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import trimesh

from matseek.rendering.geometry import GBuffer
from matseek.rendering.meshes import Camera, read_mesh, trace_mesh
from matseek.training.noise import log_uniform, smooth_noise

VIEW_SIDE = 256
_MESH_SHARE = 0.4
_MIN_PIXELS = 3000
_SHEET_STEPS = 40


def random_shape(random: np.random.Generator, meshes: Sequence[Path]) -> GBuffer:
    while True:
        elevation, azimuth = random.uniform(0.05, 0.9), random.uniform(0, 2 * np.pi)
        if random.random() < _MESH_SHARE:
            mesh = read_mesh(meshes[int(random.integers(len(meshes)))])
        else:
            kind = random.choice(["box", "cylinder", "cloth", "floor", "wall"])
            mesh = plain_shape(random, kind)
            if kind == "wall":
                elevation, azimuth = random.uniform(-0.2, 0.6), random.uniform(-0.9, 0.9)
            elif kind in ("floor", "cloth"):
                elevation = random.uniform(0.4, 1.45)
        distance = random.uniform(1.4, 3.2)
        field_of_view = 2 * np.arctan(random.uniform(0.36, 0.72) / distance)
        shape = trace_mesh(mesh, Camera(azimuth, elevation, distance, field_of_view), VIEW_SIDE)
        if len(shape.points) >= _MIN_PIXELS:
            return shape


def plain_shape(random: np.random.Generator, kind: str) -> trimesh.Trimesh:
    if kind == "box":
        return trimesh.creation.box(random.uniform(0.45, 1, 3))
    if kind == "cylinder":
        return trimesh.creation.cylinder(random.uniform(0.25, 0.55), random.uniform(0.6, 1.2), sections=48)
    if kind == "wall":
        return trimesh.creation.box([random.uniform(1, 2), 0.02, random.uniform(0.9, 1.5)])
    if kind == "floor":
        return trimesh.creation.box([*random.uniform(1, 3, 2), 0.02])
    return _cloth(random)


def _cloth(random: np.random.Generator) -> trimesh.Trimesh:
    x, y = np.meshgrid(*[np.linspace(-0.55, 0.55, _SHEET_STEPS)] * 2)
    frequency = random.uniform(5, 20)
    folds = np.sin(frequency * (x + random.normal(0, 0.5) * y) + smooth_noise(random, x.shape, 3))
    z = folds * log_uniform(random, 0.3, 1.2) / frequency + 0.03 * smooth_noise(random, x.shape, 4)
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    quads = corners + np.array([0, 1, _SHEET_STEPS + 1, _SHEET_STEPS])
    return trimesh.Trimesh(np.dstack([x, y, z]).reshape(-1, 3), trimesh.geometry.triangulate_quads(quads))
