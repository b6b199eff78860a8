"""Put a textured mesh and a panorama into a Blender scene, in a Python that has bpy."""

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
