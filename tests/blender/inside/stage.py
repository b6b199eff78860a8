"""Helpers for the scripts in this folder, which run in Blender's Python."""

import sys
from pathlib import Path

import bpy
import numpy as np

FOLDER = Path(sys.argv[1])
SIDE = 128


def photograph(name):
    """Save what Cycles sees of the 4 m square around the origin, from above, under `panorama.npy`."""
    scene, panorama = bpy.context.scene, np.load(FOLDER / "panorama.npy")
    sky = bpy.data.images.new("sky", *panorama.shape[1::-1], float_buffer=True, is_data=True)
    sky.pixels.foreach_set(np.pad(panorama[::-1], ((0, 0), (0, 0), (0, 1)), constant_values=1).ravel())
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    node = tree.nodes.new("ShaderNodeTexEnvironment")
    node.image = sky
    tree.links.new(node.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.camera.location.z, scene.camera.data.type, scene.camera.data.ortho_scale = 5, "ORTHO", 4
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.render.resolution_percentage, scene.cycles.filter_width = 100, 0.01
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(FOLDER / f"{name}.exr")
    bpy.ops.render.render(write_still=True)
