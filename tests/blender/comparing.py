"""Run a script in Blender, and hold its renders of the material `Hills` against our own."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from export.studio import HILLS, load

from matseek import srgb
from matseek.rendering.geometry import assemble, screen_coordinates
from matseek.rendering.render import Placement, render
from matseek.rendering.studio import studio_light
from matseek.rendering.texture import pack_texture

needs_blender = pytest.mark.skipif(
    not os.environ.get("BLENDER_PYTHON"), reason="set BLENDER_PYTHON to a Python with bpy"
)

_SIDE, _BLOCK = 128, 4
_TOLERANCE = 0.035
_MISTAKES = {
    "green flipped": replace(HILLS, normal=HILLS.normal * np.float32([1, -1, 1])),
    "red flipped": replace(HILLS, normal=HILLS.normal * np.float32([-1, 1, 1])),
    "no normal map": replace(HILLS, normal=None),
    "channels swapped": replace(HILLS, roughness=HILLS.metalness, metalness=HILLS.roughness),
    "gloss for roughness": replace(HILLS, roughness=1 - HILLS.roughness),
    "colour taken as linear": replace(HILLS, color=srgb.from_linear(HILLS.color)),
    "upside down": replace(HILLS, color=HILLS.color[::-1]),
}


def in_blender(script, folder, *arguments):
    """With settings and temporary files of its own, inside `folder`."""
    np.save(folder / "panorama.npy", studio_light().panoramas[0])
    (folder / "temporary").mkdir()
    own = {"BLENDER_USER_RESOURCES": str(folder / "settings"), "TMPDIR": str(folder / "temporary")}
    command = [os.environ["BLENDER_PYTHON"], Path(__file__).parent / "inside" / script, folder, *arguments]
    done = subprocess.run(command, env=os.environ | own, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout[-1000:] + done.stderr[-3000:]


def differences(path):
    """Mean differences in radiance from our render of a 4 m plane: done right, and with each mistake."""
    right, up = (values.ravel() for values in screen_coordinates(_SIDE))
    upwards = np.array([0.0, 0, 1])
    plane = assemble(
        np.ones((_SIDE, _SIDE), bool),
        uv=np.column_stack([right, up]) / 2 + 0.5,
        normal=upwards,
        tangent=np.array([1.0, 0, 0]),
        view=upwards,
        footprint=1 / _SIDE,
    )

    def difference(material, repeats=2):
        ours = render(pack_texture(material), plane, studio_light(), Placement(repeats)).radiance
        blocks = (ours - load(path)[0][..., :3]).reshape(_SIDE // _BLOCK, _BLOCK, -1, _BLOCK, 3)
        return float(np.abs(blocks.mean(axis=(1, 3))).mean())

    wrong = {name: difference(material) for name, material in _MISTAKES.items()}
    return difference(HILLS), wrong | {"not tiled": difference(HILLS, 1)}


def assert_shows_hills(path):
    right, wrong = differences(path)
    assert right < _TOLERANCE < min(wrong.values()), (right, wrong)
