"""Rooms of several materials, rendered with Cycles, on which splitting a photo into parts is scored."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.materials.material import DEFAULT_ROUGHNESS
from matseek.materials.reading import read_folder
from matseek.rendering.meshes import box_projection
from matseek.research.benchmarks.timing import PEERS, time_process
from matseek.research.selection.layout import Layout, random_room, trace_layout
from matseek.research.training.lights import random_light
from matseek.research.training.noise import log_uniform

SEED = 60_606
ROOMS = 12
SIDE = 384


def render_rooms(
    out: Path, materials: Sequence[Path], meshes: Sequence[Path], lights: Sequence[Path], blender_python: Path
) -> None:
    """Write NN.jpg and NN.parts.png, whose pixels are 0 for the sky and one value for each material."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(ROOMS):
            random = np.random.default_rng([SEED, number])
            layout = random_room(random, meshes)
            parts = trace_layout(random, layout, SIDE).slots + 1
            Image.fromarray(parts.astype(np.uint8)).save(out / f"{number:02}.parts.png")
            slots = np.unique(layout.slots)
            surfaces = {
                f"{slot}.{key}": values
                for slot, chosen in zip(slots, random.permutation(len(materials)), strict=False)
                for key, values in _surface(
                    layout, slot, materials[chosen], log_uniform(random, 0.7, 2)
                ).items()
            }
            panorama = random_light(random, lights).panoramas[0]
            view = {"panorama": panorama, "light_turn": 0, "camera": astuple(layout.camera), "side": SIDE}
            np.savez(Path(scratch, f"{number:02}.npz"), allow_pickle=False, slots=slots, **view, **surfaces)
        time_process([blender_python, PEERS / "cycles_rooms.py", scratch])
        for picture in Path(scratch).glob("*.jpg"):
            shutil.copy(picture, out)


def _surface(layout: Layout, slot: int, folder: Path, repeats: float) -> dict[str, np.ndarray]:
    mesh = layout.mesh.submesh([layout.slots == slot], append=True).smooth_shaded  # type: ignore[union-attr]
    material = read_folder(folder)
    roughness = np.full((1, 1), DEFAULT_ROUGHNESS) if material.roughness is None else material.roughness
    return {
        "vertices": mesh.vertices,
        "faces": mesh.faces,
        "corner_uvs": box_projection(mesh.triangles, mesh.face_normals[:, None])[0] * repeats,
        "color": material.color,
        "normal": (np.array([[[0.0, 0, 1]]]) if material.normal is None else material.normal) / 2 + 0.5,
        "finish": np.dstack(
            [roughness, np.zeros_like(roughness), np.ones_like(roughness)]
        ),  # solid, no metal
    }
