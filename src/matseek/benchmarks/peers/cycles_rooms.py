"""Render each room saved in a folder with Cycles, in a Python that has bpy: cycles_rooms.py FOLDER."""

import sys
from pathlib import Path

import bpy
import numpy as np
from cycles_views import add_light, add_object


def render_room(file: Path) -> None:
    data = np.load(file)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    for slot in data["slots"]:
        prefix = f"{slot}."
        add_object({key.removeprefix(prefix): data[key] for key in data if key.startswith(prefix)})
    add_light(scene, data["panorama"])
    azimuth, elevation, distance, field_of_view = data["camera"]
    level = distance * np.cos(elevation)
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.camera.location = level * np.sin(azimuth), -level * np.cos(azimuth), distance * np.sin(elevation)
    scene.camera.rotation_euler = np.pi / 2 - elevation, 0, azimuth
    scene.camera.data.angle = field_of_view
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 10, 3
    scene.cycles.denoising_prefilter, scene.cycles.denoising_quality = "FAST", "BALANCED"
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    scene.render.resolution_x = scene.render.resolution_y = int(data["side"])
    scene.view_settings.exposure = 0.7
    scene.render.image_settings.file_format = "JPEG"
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(file.with_suffix(".jpg")))


if __name__ == "__main__":
    for room in sorted(Path(sys.argv[1]).glob("*.npz")):
        render_room(room)
