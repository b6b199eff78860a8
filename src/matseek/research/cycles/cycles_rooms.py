"""Render each room saved in a folder with Cycles, in a Python that has bpy: cycles_rooms.py FOLDER."""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from cycles_worker import Stage


class Room(Stage):
    def add_surface(self, shot: dict[str, Any]) -> None:
        """A shape and material besides the earlier ones, where `apply` alone would replace them."""
        self.shape = bpy.data.objects.new("shape", bpy.data.meshes.new("shape"))
        bpy.context.collection.objects.link(self.shape)
        self._add_material()
        self.apply(shot)


def render_room(file: Path) -> None:
    data, room = dict(np.load(file)), Room(samples=10)
    for slot in data["slots"]:
        room.add_surface({key.removeprefix(f"{slot}."): values for key, values in data.items()})
    scene = room.scene
    scene.cycles.max_bounces, scene.cycles.use_denoising, scene.render.film_transparent = 3, True, False
    scene.cycles.denoising_prefilter, scene.cycles.denoising_quality = "FAST", "BALANCED"
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    scene.view_settings.exposure = 0.7
    scene.render.image_settings.file_format = "JPEG"
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(file.with_suffix(".jpg")))


if __name__ == "__main__":
    for saved in sorted(Path(sys.argv[1]).glob("*.npz")):
        render_room(saved)
