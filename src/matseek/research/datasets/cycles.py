"""Blender Cycles as a back end. bpy pins Python and NumPy, so it runs in a child process."""

import subprocess
import tempfile
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import numpy as np
import OpenImageIO

from matseek.errors import MatseekError
from matseek.rendering import texture
from matseek.rendering.render import Render
from matseek.research.cycles import WORKER_SCRIPT
from matseek.research.datasets.shots import Shot
from matseek.research.scenes.meshes import box_projection

_DONE = b"matseek rendered in "


class CyclesBackend:
    """`seconds` lists the time that each view spent in Cycles itself."""

    def __init__(self, blender_python: Path, samples: int) -> None:
        self.seconds: list[float] = []
        self._python = blender_python
        self._last: Shot | None = None
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name)
        command = [str(part) for part in (blender_python, WORKER_SCRIPT, self._folder, samples)]
        try:
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
        except OSError as error:
            self._scratch.cleanup()
            raise MatseekError(f"Cannot run {blender_python}: {error.strerror}.") from error

    def render(self, shot: Shot) -> Render:
        np.savez(self._folder / "shot.npz", allow_pickle=False, **_changes(shot, self._last))
        self._last = shot
        self.seconds.append(self._ask())
        view = OpenImageIO.ImageInput.open(str(self._folder / "view.exr"))
        if view is None:
            raise MatseekError(f"Blender left no readable picture: {OpenImageIO.geterror()}")
        rgba = np.asarray(view.read_image(OpenImageIO.FLOAT))
        view.close()
        mask = rgba[..., 3] > 0.5
        return Render(rgba[..., :3] * mask[..., None] / np.maximum(rgba[..., 3:], 0.5), mask)

    def close(self) -> None:
        self._child.kill()
        self._child.communicate()
        self._scratch.cleanup()

    def _ask(self) -> float:
        assert self._child.stdin and self._child.stdout
        with suppress(OSError):  # a child that has died says why below
            self._child.stdin.write(b"\n")
            self._child.stdin.flush()
        said = b""
        for line in self._child.stdout:
            if _DONE in line:
                return float(line.partition(_DONE)[2])
            said = line.strip() or said
        cause = said.decode(errors="replace")
        raise MatseekError(f"Blender stopped in {self._python}, which must be a Python with bpy: {cause}")


def _changes(shot: Shot, last: Shot | None) -> dict[str, np.ndarray]:
    """What differs from the last shot, so that Cycles keeps the rest of its scene."""
    view = shot.view
    parts = {"camera": astuple(view.camera), "side": view.side, "light_turn": shot.light_turn}
    _, height, width = shot.texture.levels[0]
    if not last or last.light is not shot.light:
        parts["panorama"] = shot.light.panoramas[0]
    if new_texture := not last or last.texture is not shot.texture:
        maps = shot.texture.texels[: height * width].reshape(height, width, -1)
        parts["color"] = maps[..., texture.COLOR : texture.COLOR + 3]
        parts["normal"] = maps[..., texture.NORMAL : texture.NORMAL + 3] / 2 + 0.5
        parts["finish"] = maps[..., [texture.ROUGHNESS, texture.METALNESS, texture.OPACITY]]
    if not last or new_texture or last.view.mesh is not view.mesh or last.placement != shot.placement:
        uvs, _ = box_projection(view.mesh.triangles, view.mesh.face_normals[:, None])
        cos, sin = np.cos(shot.placement.turn), np.sin(shot.placement.turn)
        placed = uvs * shot.placement.repeats @ [[cos, -sin], [sin, cos]] + shot.placement.offset
        parts["corner_uvs"] = placed * min(height, width) / [width, height]
        parts["vertices"], parts["faces"] = view.mesh.vertices, view.mesh.faces
    return {name: np.asarray(value) for name, value in parts.items()}
