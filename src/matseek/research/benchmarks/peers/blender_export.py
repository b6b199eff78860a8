"""Export a texture set as GLB, in a Python that has bpy: blender_export.py FOLDER OUT.glb.

It wires the maps as an artist would, and writes the seconds, less Blender's start, beside the file.
"""

import sys
import time
from pathlib import Path

import bpy


def export(folder: Path, out: Path) -> None:
    bpy.ops.mesh.primitive_plane_add()
    material = bpy.context.object.active_material = bpy.data.materials.new("material")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader, normal_map = nodes["Principled BSDF"], nodes.new("ShaderNodeNormalMap")
    links.new(normal_map.outputs[0], shader.inputs["Normal"])
    for word, socket in (
        ("Color", shader.inputs["Base Color"]),
        ("Roughness", shader.inputs["Roughness"]),
        ("Metalness", shader.inputs["Metallic"]),
        ("NormalGL", normal_map.inputs["Color"]),
    ):
        node = nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.load(str(folder / f"{word}.jpg"))
        node.image.colorspace_settings.is_data = word != "Color"
        links.new(node.outputs["Color"], socket)
    bpy.ops.export_scene.gltf(filepath=str(out))


if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    start = time.perf_counter()
    export(Path(sys.argv[1]), Path(sys.argv[2]))
    Path(sys.argv[2]).with_suffix(".seconds").write_text(str(time.perf_counter() - start))
