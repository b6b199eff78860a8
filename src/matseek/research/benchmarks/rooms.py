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
from matseek.research.benchmarks.timing import time_process
from matseek.research.cycles import ROOMS_SCRIPT
from matseek.research.evaluation.bench import read_bench
from matseek.research.scenes.layout import Layout, random_room, trace_layout
from matseek.research.scenes.lights import random_light
from matseek.research.scenes.meshes import box_projection
from matseek.research.scenes.noise import log_uniform
from matseek.research.sources import files_in

SEED = 60_606
ROOMS = 12
SIDE = 384


def render_rooms(out: Path, bench: Path, meshes: Path, lights: Path, blender_python: Path) -> list[Path]:
    """Each NN.jpg, made unless it is there. In NN.parts.png, the sky is 0 and each material has a value."""
    photos = [out / f"{number:02}.jpg" for number in range(ROOMS)]
    if not all(photo.exists() for photo in photos):
        unseen = [entry.path for entry in read_bench(bench).entries if entry.split == "unseen"]
        _render(out, unseen, files_in(meshes, "mesh"), files_in(lights, "light"), blender_python)
    return photos


def _render(
    out: Path, materials: Sequence[Path], meshes: Sequence[Path], lights: Sequence[Path], blender_python: Path
) -> None:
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
        time_process([blender_python, ROOMS_SCRIPT, scratch])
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
