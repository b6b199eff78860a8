"""Runs in a Python that has bpy, and imports nothing of matseek: cycles_worker.py FOLDER SAMPLES.

For each line of input, it applies FOLDER/shot.npz to its scene and writes linear radiance to FOLDER/view.exr.
"""

import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np


class Stage:
    def __init__(self, samples: int) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.scene = scene = bpy.context.scene
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
        scene.render.film_transparent = scene.render.use_persistent_data = True
        scene.render.image_settings.file_format = "OPEN_EXR"
        scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
        self.shape = bpy.data.objects.new("shape", bpy.data.meshes.new("shape"))
        bpy.context.collection.objects.link(self.shape)
        self.images: dict[str, Any] = {}
        self._add_material()
        self._add_world()

    def _add_material(self) -> None:
        self.material = bpy.data.materials.new("material")
        self.material.use_nodes = True
        nodes, link = self.material.node_tree.nodes, self.material.node_tree.links.new
        self.images |= {name: nodes.new("ShaderNodeTexImage") for name in ("color", "normal", "finish")}
        shader = nodes["Principled BSDF"]
        normal_map, split = nodes.new("ShaderNodeNormalMap"), nodes.new("ShaderNodeSeparateColor")
        link(self.images["color"].outputs["Color"], shader.inputs["Base Color"])
        link(self.images["normal"].outputs["Color"], normal_map.inputs["Color"])
        link(normal_map.outputs[0], shader.inputs["Normal"])
        link(self.images["finish"].outputs["Color"], split.inputs[0])
        for channel, socket in zip(split.outputs, ("Roughness", "Metallic", "Alpha"), strict=True):
            link(channel, shader.inputs[socket])

    def _add_world(self) -> None:
        self.scene.world = bpy.data.worlds.new("world")
        self.scene.world.use_nodes = True
        nodes, link = self.scene.world.node_tree.nodes, self.scene.world.node_tree.links.new
        self.images["panorama"] = sky = nodes.new("ShaderNodeTexEnvironment")
        mapping = nodes.new("ShaderNodeMapping")
        link(nodes.new("ShaderNodeTexCoord").outputs["Generated"], mapping.inputs["Vector"])
        link(mapping.outputs[0], sky.inputs["Vector"])
        link(sky.outputs["Color"], nodes["Background"].inputs["Color"])
        self.sky_rotation = mapping.inputs["Rotation"].default_value

    def apply(self, shot: Any) -> None:
        for name in self.images.keys() & shot.keys():
            self._set_image(self.images[name], shot[name])
        if "faces" in shot:
            self._set_mesh(shot)
        # Even an equal value would make Cycles prepare the sky again.
        if self.sky_rotation[2] != (turn := float(np.float32(-shot["light_turn"]))):
            self.sky_rotation[2] = turn
        self.scene.render.resolution_x = self.scene.render.resolution_y = int(shot["side"])
        azimuth, elevation, distance, field_of_view = shot["camera"]
        camera, level = self.scene.camera, distance * np.cos(elevation)
        camera.location = level * np.sin(azimuth), -level * np.cos(azimuth), distance * np.sin(elevation)
        camera.rotation_euler = np.pi / 2 - elevation, 0, azimuth
        camera.data.angle = field_of_view

    def _set_image(self, node: Any, pixels: np.ndarray) -> None:
        if node.image:
            # A kept scene would mistake the new image for the old, and show the last material.
            self.scene.render.use_persistent_data = False
            self.scene.render.use_persistent_data = True
            bpy.data.images.remove(node.image)
        height, width = pixels.shape[:2]
        node.image = bpy.data.images.new("map", width, height, float_buffer=True, is_data=True)
        rgba = np.dstack([pixels, np.ones((height, width))])
        node.image.pixels.foreach_set(rgba[::-1].astype(np.float32).ravel())

    def _set_mesh(self, shot: Any) -> None:
        mesh = bpy.data.meshes.new("shape")
        mesh.from_pydata(shot["vertices"].tolist(), [], shot["faces"].tolist())
        mesh.uv_layers.new().uv.foreach_set("vector", shot["corner_uvs"].astype(np.float32).ravel())
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=np.radians(50))
        mesh.materials.append(self.material)
        old, self.shape.data = self.shape.data, mesh
        bpy.data.meshes.remove(old)


def serve(folder: Path, samples: int) -> None:
    stage = Stage(samples)
    for _ in sys.stdin:
        with np.load(folder / "shot.npz") as shot:
            stage.apply(shot)
        start = time.perf_counter()
        bpy.ops.render.render()
        seconds = time.perf_counter() - start
        bpy.data.images["Render Result"].save_render(str(folder / "view.exr"))
        print(f"matseek rendered in {seconds}", flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), int(sys.argv[2]))
