"""Random rooms and product shots, with a material slot for every face."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from embreex import mesh_construction, rtcore_scene

from matseek.rendering.geometry import VIEW, GBuffer
from matseek.research.scenes.meshes import Camera, read_mesh, trace_mesh
from matseek.research.scenes.noise import log_uniform
from matseek.research.scenes.shapes import plain_shape

BACKDROP = -1
_FLOOR, _WALL, _FIRST_FREE = 0, 1, 2
_FLOOR_LEVEL = -0.45

_Piece = tuple[trimesh.Trimesh, np.ndarray | int]


@dataclass(frozen=True, eq=False)
class Layout:
    mesh: trimesh.Trimesh
    slots: np.ndarray  # for each face; faces of one slot share a material, on whatever object they are
    camera: Camera


@dataclass(frozen=True, eq=False)
class TracedLayout:
    shape: GBuffer
    slots: np.ndarray  # H x W; BACKDROP where no surface is
    sunlit: np.ndarray  # H x W: the cosine to a random sun, and 0 in its shadows


def random_room(random: np.random.Generator, meshes: Sequence[Path]) -> Layout:
    """Two to four objects of several parts on a floor, mostly before walls that have panels."""
    pieces: list[_Piece] = [(_box((9, 9, 0.02), (0, 0, _FLOOR_LEVEL - 0.01)), _FLOOR)]
    slots = np.arange(_FIRST_FREE, _FIRST_FREE + random.integers(3, 7))
    if random.random() < 0.8:
        pieces.append((_box((9, 0.02, 6), (0, 1, 0)), _WALL))
        if random.random() < 0.5:
            side = random.choice([-1.3, 1.3])
            pieces.append((_box((0.02, 2, 6), (side, 0, 0)), _WALL if random.random() < 0.7 else slots[0]))
        for slot in random.choice(slots, random.integers(3)):
            width, height = log_uniform(random, 0.06, 1.2), log_uniform(random, 0.06, 1.2)
            left, level, gap = random.uniform(-1.5, 0), random.uniform(-0.3, 0.7), random.uniform(0.1, 0.6)
            places = left + (width + gap) * np.arange(random.choice([1, 2, 6]))
            pieces += [(_box((width, 0.06, height), (x, 1, level)), slot) for x in places]
    if random.random() < 0.2:
        pieces.append((_box((*random.uniform(0.7, 1.8, 2), 0.02), (0, 0, _FLOOR_LEVEL)), slots[-1]))
    count = random.integers(2, 5)
    for x in np.linspace(-0.25, 0.25, count) * count:
        place = (x + random.normal(0, 0.08), random.uniform(-0.5, 0.5))
        pieces.append(_object(random, meshes, random.uniform(0.5, 1.1), place, slots))
    distance = random.uniform(2.2, 3.5)
    field_of_view = 2 * np.arctan(random.uniform(0.7, 1.15) / distance)
    return _joined(
        pieces, Camera(random.uniform(-0.5, 0.5), random.uniform(0.05, 0.6), distance, field_of_view)
    )


def random_product(random: np.random.Generator, meshes: Sequence[Path]) -> Layout:
    """One large object, often of one material, and mostly on a floor."""
    slots = np.arange(_FIRST_FREE, _FIRST_FREE + random.choice([1, 3]))
    pieces = [_object(random, meshes, 1, (0, 0), slots)]
    height = pieces[0][0].extents[2]
    if random.random() < 0.8:
        pieces.append((_box((12, 12, 0.02), (0, 0, _FLOOR_LEVEL - 0.012)), _FLOOR))
    for mesh, _ in pieces:
        mesh.apply_translation([0, 0, -_FLOOR_LEVEL - height / 2])
    distance = random.uniform(1.5, 3.2)
    elevation = random.uniform(0.5, 1.4) if height < 0.25 else random.uniform(0.05, 0.8)
    field_of_view = 2 * np.arctan(random.uniform(0.35, 0.8) / distance)
    return _joined(pieces, Camera(random.uniform(0, 2 * np.pi), elevation, distance, field_of_view))


def trace_layout(random: np.random.Generator, layout: Layout, side: int) -> TracedLayout:
    shape = trace_mesh(layout.mesh, layout.camera, side)
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, layout.mesh.triangles.astype(np.float32))
    camera, rays = layout.camera, -shape.points[:, VIEW : VIEW + 3]
    eye = camera.distance * camera.backward.astype(np.float32)
    hits = scene.run(np.tile(eye, (len(rays), 1)), np.ascontiguousarray(rays), output=1)
    sun = Camera(camera.azimuth + random.uniform(-1.6, 1.6), random.uniform(0.3, 1.2)).backward.astype(
        np.float32
    )
    origins = eye + rays * (np.minimum(hits["tfar"], 100)[:, None] - 3e-3) + 3e-3 * sun
    unblocked = scene.run(origins, np.tile(sun, (len(rays), 1))) < 0
    slots, sunlit = np.full((side, side), BACKDROP), np.zeros((side, side), np.float32)
    slots[shape.mask] = layout.slots[hits["primID"]]
    sunlit[shape.mask] = unblocked * np.abs(layout.mesh.face_normals @ sun)[hits["primID"]]
    return TracedLayout(shape, slots, sunlit)


def _object(
    random: np.random.Generator,
    meshes: Sequence[Path],
    size: float,
    place: tuple[float, float],
    slots: np.ndarray,
) -> _Piece:
    if random.random() < 0.7:
        mesh, kinds = _mesh_in_parts(meshes[int(random.integers(len(meshes)))])
        mesh = mesh.copy()
    else:
        mesh = plain_shape(random, random.choice(["box", "cylinder", "cloth", "wall"]))
        mesh.apply_scale(1 / mesh.extents.max())
        kinds = np.zeros(len(mesh.faces), int)
    if random.random() < 0.3 and len(mesh.faces) > 500:  # a lid, a sole or a base
        heights = mesh.triangles_center[:, 2]
        kinds = np.where(heights > np.quantile(heights, random.uniform(0.2, 0.8)), kinds.max() + 1, kinds)
    mesh.apply_transform(trimesh.transformations.rotation_matrix(random.normal(0, 1), [0, 0, 1]))
    mesh.apply_scale(size)
    mesh.apply_translation([*place, _FLOOR_LEVEL - mesh.bounds[0, 2]])
    return mesh, random.choice(random.choice(slots, random.integers(1, 7)), kinds.max() + 1)[kinds]


@cache
def _mesh_in_parts(path: Path) -> tuple[trimesh.Trimesh, np.ndarray]:
    """Pieces that do not touch are parts; those of equal area, such as a chair's legs, are one kind."""
    mesh = read_mesh(path)
    pieces = trimesh.graph.connected_component_labels(mesh.face_adjacency, len(mesh.faces))
    areas = np.round(8 * np.log(np.bincount(pieces, mesh.area_faces) + 1e-9))
    return mesh, np.unique(areas, return_inverse=True)[1][pieces]


def _box(extents: Sequence[float], centre: Sequence[float]) -> trimesh.Trimesh:
    return trimesh.creation.box(extents).apply_translation(centre)


def _joined(pieces: Sequence[_Piece], camera: Camera) -> Layout:
    joined = trimesh.util.append_faces(
        [mesh.vertices for mesh, _ in pieces], [mesh.faces for mesh, _ in pieces]
    )
    slots = np.concatenate([np.broadcast_to(slot, len(mesh.faces)) for mesh, slot in pieces])
    return Layout(trimesh.Trimesh(*joined, process=False), slots, camera)
