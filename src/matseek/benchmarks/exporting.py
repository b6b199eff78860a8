"""Time the export of a texture set as GLB, beside Blender's own glTF exporter."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from matseek.benchmarks.timing import PEERS, Comparison, time_call, time_process
from matseek.library import Library

_MEANS = {"color": (150, 110, 80), "normal_gl": (128, 128, 245), "roughness": (150,), "metalness": (60,)}


def export_glb(blender_python: Path, side: int = 2048, runs: int = 3) -> list[Comparison]:
    """Four grainy JPEG maps, as vendors ship them. Both sides pack roughness and metalness into one PNG."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, library = _write_set(Path(scratch, "sample"), side), Library(Path(scratch, "library"))
        library.add(folder)
        command = [sys.executable, "-m", "matseek", "export", "sample", "--library", str(library.folder)]
        calls, commands, peer_calls, peer_commands = [], [], [], []
        for out in (Path(scratch, str(run)) for run in range(runs)):
            calls.append(time_call(library.export, "sample", format="glb", out=out / "call"))
            commands.append(time_process([*command, "--format", "glb", "--out", out / "command"]))
            peer_commands.append(
                time_process([blender_python, PEERS / "blender_export.py", folder, out / "peer.glb"])
            )
            peer_calls.append(float((out / "peer.seconds").read_text()))
    (seconds, megabytes), (peer_seconds, peer_megabytes) = np.median(
        [commands, peer_commands], axis=1
    ).tolist()
    path, peer = f"Export of a {side // 1024}K set as GLB", "Blender's glTF exporter"
    return [
        Comparison(path, peer, median(calls), median(peer_calls)),
        Comparison(f"{path}, whole command", peer, seconds, peer_seconds, megabytes, peer_megabytes),
    ]


def _write_set(folder: Path, side: int) -> Path:
    folder.mkdir()
    random = np.random.default_rng(0)
    for word, mean in _MEANS.items():
        grain = (random.normal(mean, 14, (side // 4, side // 4, len(mean)))).clip(0, 255).astype(np.uint8)
        Image.fromarray(grain.squeeze()).resize((side, side)).save(folder / f"{word}.jpg", quality=92)
    return folder
