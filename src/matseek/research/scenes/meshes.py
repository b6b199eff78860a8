"""Trace a mesh into a G-buffer. Needs the `train` extra."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from embreex import mesh_construction, rtcore_scene
from scipy import ndimage

from matseek.errors import MatseekError
from matseek.rendering.geometry import GBuffer, assemble, screen_coordinates, unit

_CREASE_COSINE = np.cos(np.radians(35))
_OCCLUSION_RAYS = 3
# For a face that looks along X, Y or Z: the axis along which U runs, before its sign.
_BOX_TANGENTS = np.array([[0.0, 1, 0], [-1, 0, 0], [1, 0, 0]])


@dataclass(frozen=True)
class Camera:
    """A camera that looks at the origin. Angles are in radians; at azimuth 0 it looks along +Y."""

    azimuth: float = 0.0
    elevation: float = 0.0
    distance: float = 3.0
    field_of_view: float = 0.6

    @property
    def backward(self) -> np.ndarray:
        """The unit vector from the origin to the camera."""
        level = np.cos(self.elevation)
        return np.array([level * np.sin(self.azimuth), -level * np.cos(self.azimuth), np.sin(self.elevation)])


def read_mesh(path: Path) -> trimesh.Trimesh:
    """A Y-up model file as one Z-up mesh, centred and scaled into the unit cube."""
    try:
        loaded = trimesh.load_scene(path, skip_materials=True).to_mesh()
    except Exception as error:  # each format's parser raises its own kinds
        raise MatseekError(f"Cannot read the mesh {path}: {error}") from error
    if not len(loaded.faces) or not loaded.area > 0:
        raise MatseekError(f"The mesh {path} has no surface.")
    vertices = (loaded.vertices - loaded.bounds.mean(axis=0)) / loaded.extents.max()
    return trimesh.Trimesh(vertices[:, [0, 2, 1]] * [1, -1, 1], loaded.faces)


def trace_mesh(mesh: trimesh.Trimesh, camera: Camera, size: int) -> GBuffer:
    """One view, with box-projected UVs in the mesh's units and ambient occlusion."""
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, mesh.triangles.astype(np.float32))
    eye, rays = _camera_rays(camera, size)
    hits = scene.run(np.tile(eye, (len(rays), 1)).astype(np.float32), rays.astype(np.float32), output=1)
    hit = hits["primID"] >= 0
    mask = hit.reshape(size, size)
    faces, distance, view = hits["primID"][hit], hits["tfar"][hit], -rays[hit]
    position = eye - view * distance[:, None]

    corner_weights = np.column_stack([1 - hits["u"][hit] - hits["v"][hit], hits["u"][hit], hits["v"][hit]])
    side = np.copysign(1, np.vecdot(mesh.face_normals[faces], view))[:, None]
    flat = mesh.face_normals[faces] * side
    normal = unit(np.einsum("pk,pkc->pc", corner_weights, _corner_normals(mesh)[faces])) * side

    uv, tangent = box_projection(position, flat)
    pixel_width = distance * 2 * np.tan(camera.field_of_view / 2) / size
    return assemble(
        mask,
        uv=uv,
        normal=normal,
        tangent=tangent,
        view=view,
        footprint=pixel_width / np.sqrt(np.maximum(np.vecdot(flat, view), 0.05)),
        openness=_openness(scene, position + flat * 2e-3, flat, mask),
        nearness=(camera.distance / distance) ** 2,
    )


def box_projection(position: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """UVs and tangents, projected along the axis nearest each normal and never mirrored."""
    axis = np.abs(normal).argmax(axis=-1)
    outward = np.copysign(np.eye(3)[axis], normal)
    tangent = _BOX_TANGENTS[axis] * outward.sum(axis=-1, keepdims=True)
    uv = np.stack([np.vecdot(position, tangent), np.vecdot(position, np.cross(outward, tangent))], axis=-1)
    return uv, tangent


def _camera_rays(camera: Camera, size: int) -> tuple[np.ndarray, np.ndarray]:
    rightward = np.array([np.cos(camera.azimuth), np.sin(camera.azimuth), 0])
    backward = camera.backward
    right, up = (
        values.reshape(-1, 1) * np.tan(camera.field_of_view / 2) for values in screen_coordinates(size)
    )
    return backward * camera.distance, unit(right * rightward + up * np.cross(backward, rightward) - backward)


def _corner_normals(mesh: trimesh.Trimesh) -> np.ndarray:
    """Smooth across gentle edges and flat at creases."""
    smooth, flat = mesh.vertex_normals[mesh.faces], mesh.face_normals[:, None]
    return np.where(np.vecdot(smooth, flat)[..., None] > _CREASE_COSINE, smooth, flat)


def _openness(
    scene: rtcore_scene.EmbreeScene, origins: np.ndarray, normal: np.ndarray, mask: np.ndarray
) -> np.ndarray:
    random = np.random.default_rng(0)
    escaped = np.zeros(mask.shape)
    for _ in range(_OCCLUSION_RAYS):
        directions = unit(normal + 0.999 * unit(random.normal(size=normal.shape)))
        escaped[mask] += scene.run(origins.astype(np.float32), directions.astype(np.float32)) < 0
    # Neighbours share their few rays.
    sent = ndimage.gaussian_filter(mask * float(_OCCLUSION_RAYS), 3)
    return np.clip(ndimage.gaussian_filter(escaped, 3)[mask] / sent[mask], 0.05, 1)
