"""Random views of meshes and of the plain shapes that rooms and buildings are made of."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import trimesh

from matseek.rendering.geometry import GBuffer, sphere
from matseek.research.scenes.meshes import Camera, read_mesh, trace_mesh
from matseek.research.scenes.noise import log_uniform, smooth_noise

VIEW_SIDE = 256
_MESH_SHARE = 0.4
_MIN_PIXELS = 3000
_SHEET_STEPS = 40
_MAX_FACES = 40_000


def random_shape(random: np.random.Generator, meshes: Sequence[Path]) -> GBuffer:
    while True:
        elevation, azimuth = random.uniform(0.05, 0.9), random.uniform(0, 2 * np.pi)
        if random.random() < _MESH_SHARE:
            mesh = _some_mesh(random, meshes)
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


def soft_shape(random: np.random.Generator) -> GBuffer:
    """Draped or padded, as cloth and leather are."""
    x, y = np.meshgrid(*[np.linspace(-0.7, 0.7, 2 * _SHEET_STEPS)] * 2)
    bent = x + 0.08 * smooth_noise(random, x.shape, 3) + random.normal(0, 0.4) * y
    if random.random() < 0.65:
        frequencies = [log_uniform(random, 4, 26) for _ in range(3)]
        folds = [np.sin(each * bent + 1.2 * smooth_noise(random, x.shape, 3)) / each for each in frequencies]
        z = np.sum(folds, axis=0) * random.uniform(0.2, 1.2)
    else:
        across, along = (np.abs(np.sin(random.uniform(2, 8) * axis + random.random())) for axis in (x, y))
        z = np.sqrt(across * along) * random.uniform(0.04, 0.16) + 0.004 * smooth_noise(random, x.shape, 14)
    return _close_view(random, _sheet(x, y, z))


def hard_shape(random: np.random.Generator, meshes: Sequence[Path]) -> GBuffer:
    """One object, or a heap of small ones."""
    if random.random() < 0.5:
        return _close_view(random, _some_mesh(random, meshes))
    pieces = (
        lambda: trimesh.creation.torus(0.4, random.uniform(0.06, 0.18), 24, 12),
        lambda: trimesh.creation.icosphere(2).apply_scale(random.uniform(0.2, 0.5, 3)),
        lambda: trimesh.creation.cylinder(random.uniform(0.05, 0.3), random.uniform(0.2, 2), sections=20),
        lambda: _some_mesh(random, meshes),
    )
    size = random.uniform(0.25, 0.6)
    piece = pieces[random.integers(len(pieces))]().apply_scale(size)
    heap = [
        piece.copy()
        .apply_transform(trimesh.transformations.random_rotation_matrix(random.random(3)))
        .apply_translation(random.uniform(-1, 1, 3) * (0.5, 0.5, 0.12))
        for _ in range(min(round(5 / size**2), max(2, _MAX_FACES // len(piece.faces))))
    ]
    return _close_view(random, cast(trimesh.Trimesh, trimesh.util.concatenate(heap)))


def _some_mesh(random: np.random.Generator, meshes: Sequence[Path]) -> trimesh.Trimesh:
    """With none to draw from, a ring or an egg."""
    if meshes:
        return read_mesh(meshes[int(random.integers(len(meshes)))])
    if random.random() < 0.5:
        return trimesh.creation.torus(0.32, random.uniform(0.1, 0.2), 48, 24)
    return trimesh.creation.icosphere(3).apply_scale(random.uniform(0.3, 0.5, 3))


def _close_view(random: np.random.Generator, mesh: trimesh.Trimesh) -> GBuffer:
    distance = random.uniform(1.4, 2.6)
    field_of_view = 2 * np.arctan(random.uniform(0.25, 0.55) / distance)
    camera = Camera(random.uniform(0, 2 * np.pi), random.uniform(0.3, 1.4), distance, field_of_view)
    shape = trace_mesh(mesh, camera, VIEW_SIDE)
    return shape if len(shape.points) >= _MIN_PIXELS else sphere(VIEW_SIDE)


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
    return _sheet(x, y, z)


def _sheet(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> trimesh.Trimesh:
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    quads = corners + np.array([0, 1, len(x) + 1, len(x)])
    return trimesh.Trimesh(np.dstack([x, y, z]).reshape(-1, 3), trimesh.geometry.triangulate_quads(quads))
