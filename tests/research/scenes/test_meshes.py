import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from matseek import srgb
from matseek.errors import MatseekError
from matseek.rendering.geometry import OPENNESS
from matseek.rendering.render import render
from matseek.rendering.studio import studio_light
from matseek.rendering.texture import pack_texture
from matseek.research.benchmarks.rendering import cycles_views, sample_scene
from matseek.research.scenes.meshes import Camera, read_mesh, trace_mesh
from matseek.research.scenes.shapes import VIEW_SIDE


def test_a_ball_covers_the_angle_that_it_subtends():
    shape = trace_mesh(trimesh.creation.icosphere(4, 0.5), Camera(1, 0.3, 2, 0.8), 128)
    radius = np.tan(np.arcsin(0.5 / 2)) / np.tan(0.4)
    assert shape.mask.mean() == pytest.approx(np.pi * radius**2 / 4, rel=0.02)


def test_an_inner_corner_sees_half_the_sky():
    floor, wall = trimesh.creation.box([40, 40, 0.01]), trimesh.creation.box([40, 0.01, 40])
    shape = trace_mesh(floor + wall, Camera(0, np.pi / 4, 2, 0.3), 64)
    assert shape.points[:, OPENNESS].mean() == pytest.approx(0.5, abs=0.04)


def test_a_model_is_stood_upright_in_the_unit_cube(tmp_path):
    trimesh.creation.box([2, 8, 4]).apply_translation([5, 5, 5]).export(tmp_path / "tall.glb")
    np.testing.assert_allclose(read_mesh(tmp_path / "tall.glb").bounds[1], [0.125, 0.25, 0.5])


def test_a_broken_model_is_named(tmp_path):
    (tmp_path / "broken.glb").write_bytes(b"not a model")
    with pytest.raises(MatseekError, match=r"broken\.glb"):
        read_mesh(tmp_path / "broken.glb")


@pytest.mark.skipif(not os.environ.get("BLENDER_PYTHON"), reason="set BLENDER_PYTHON to a Python with bpy")
def test_a_view_agrees_with_cycles_and_a_flipped_normal_map_does_not():
    scene = sample_scene(views=1)
    (reference,), _ = cycles_views(scene, Path(os.environ["BLENDER_PYTHON"]))
    shape = trace_mesh(scene.mesh, scene.cameras[0], VIEW_SIDE)

    def error(material):
        ours = render(pack_texture(material), shape, studio_light()).radiance
        return np.abs(srgb.from_linear(ours) - srgb.from_linear(reference.radiance))[shape.mask].mean()

    assert (shape.mask == reference.mask).mean() > 0.99
    # What remains is Cycles' noise at 16 samples, and the shadows that we do not cast.
    assert error(scene.material) < 0.035
    assert error(replace(scene.material, normal=scene.material.normal * [1, -1, 1])) > 0.045
