"""Time the export of a texture set as GLB, beside Blender's own glTF exporter."""

import sys
from collections import defaultdict
from pathlib import Path

from matseek.library import Library
from matseek.research.benchmarks import ours
from matseek.research.benchmarks.texture_sets import write_set
from matseek.research.benchmarks.timing import PEERS, Comparison, Run, Worker, scratch_folder, time_process

_SIDES = (256, 2048, 2048, 2048, 4096)  # the first only warms both sides up


def export_glb(blender_python: Path) -> list[Comparison]:
    """Four JPEG maps. Both sides copy two of them, and pack roughness and metalness into one PNG."""
    runs = defaultdict[str, list[tuple[Run, Run]]](list)
    with scratch_folder() as scratch, Worker() as our_side:
        library = Library()
        for number, side in enumerate(_SIDES):
            name, out = f"Sample{number}", scratch / str(number)
            folder = write_set(scratch / name, side, "jpg")
            library.add(folder)
            call = our_side.time(ours.ask, "export", name, format="glb", out=out / "call")
            command = time_process(
                [sys.executable, "-m", "matseek", "export", name, "--format=glb", "--out", out]
            )
            peer = time_process([blender_python, PEERS / "blender_export.py", folder, out / "peer.glb"])
            peer_call = peer._replace(seconds=float((out / "peer.seconds").read_text()))
            if number:
                runs[f"Export of a {side // 1024}K set as GLB"].append((call, peer_call))
                runs[f"`matseek export`, a {side // 1024}K set as GLB"].append((command, peer))
    return [Comparison.of_pairs(path, "Blender's glTF exporter", pairs) for path, pairs in runs.items()]
