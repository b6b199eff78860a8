"""Render the scene in a folder with Cycles, in a Python that has bpy: cycles_views.py FOLDER.

It writes each view as linear radiance, and the seconds that each took.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np


def float_image(pixels: np.ndarray) -> Any:
    pixels = np.broadcast_to(np.atleast_3d(pixels), (*pixels.shape[:2], 3))
    image = bpy.data.images.new("map", pixels.shape[1], pixels.shape[0], float_buffer=True, is_data=True)
    image.pixels.foreach_set(np.dstack([pixels, np.ones(pixels.shape[:2])])[::-1].astype(np.float32).ravel())
    return image


def add_object(data: Any) -> None:
    mesh = bpy.data.meshes.new("shape")
    mesh.from_pydata(data["vertices"].tolist(), [], data["faces"].tolist())
    mesh.uv_layers.new().uv.foreach_set("vector", data["corner_uvs"].astype(np.float32).ravel())
    mesh.shade_smooth()
    material = bpy.data.materials.new("material")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader, normal_map = nodes["Principled BSDF"], nodes.new("ShaderNodeNormalMap")
    links.new(normal_map.outputs[0], shader.inputs["Normal"])
    for pixels, socket in (
        (data["color"], shader.inputs["Base Color"]),
        (data["roughness"], shader.inputs["Roughness"]),
        (data["normal"] / 2 + 0.5, normal_map.inputs["Color"]),
    ):
        node = nodes.new("ShaderNodeTexImage")
        node.image = float_image(pixels)
        links.new(node.outputs["Color"], socket)
    mesh.materials.append(material)
    bpy.context.collection.objects.link(bpy.data.objects.new("shape", mesh))


def add_light(scene: Any, panorama: np.ndarray) -> None:
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    node = tree.nodes.new("ShaderNodeTexEnvironment")
    node.image = float_image(panorama)
    tree.links.new(node.outputs["Color"], tree.nodes["Background"].inputs["Color"])


def render_views(folder: Path) -> None:
    data = np.load(folder / "scene.npz")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    add_object(data)
    add_light(scene, data["panorama"])
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = int(data["side"])
    # Both are in the peer's favour: no backdrop to shade, and the scene is kept between views.
    scene.render.film_transparent = scene.render.use_persistent_data = True
    scene.render.image_settings.file_format = "OPEN_EXR"

    seconds = []
    for number, (azimuth, elevation, distance, field_of_view) in enumerate(data["cameras"]):
        level = distance * np.cos(elevation)
        scene.camera.location = (
            level * np.sin(azimuth),
            -level * np.cos(azimuth),
            distance * np.sin(elevation),
        )
        scene.camera.rotation_euler = np.pi / 2 - elevation, 0, azimuth
        scene.camera.data.angle = field_of_view
        start = time.perf_counter()
        bpy.ops.render.render()
        seconds.append(time.perf_counter() - start)
        bpy.data.images["Render Result"].save_render(str(folder / f"{number}.exr"))
    (folder / "seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    render_views(Path(sys.argv[1]))
