"""Indexing vendor-sized texture sets, beside a plain script that reads the same maps."""

import os
import sys
from pathlib import Path

from matseek.research.benchmarks import ours
from matseek.research.benchmarks.peers import plain
from matseek.research.benchmarks.texture_sets import write_copies, write_set
from matseek.research.benchmarks.timing import PEERS, Comparison, Run, Worker, scratch_folder, time_process
from matseek.workers.pool import THREADS

# Suffix, side, and how many sets each of our threads gets.
_KINDS = (
    ("jpg", 2048, 5),
    ("jpg", 4096, 2),
    ("png", 2048, 2),
    ("png", 4096, 1),
    ("exr", 2048, 1),
    ("exr", 4096, 1),
)
_FORMATS = {"jpg": "JPEG", "png": "PNG", "exr": "EXR"}
_PEERS = {"Plain script": False, "Plain script with `Image.thumbnail`": True}
_COMMAND_SETS = 12


def indexing() -> list[Comparison]:
    return [*_warm_sets(), _whole_command()]


def _warm_sets() -> list[Comparison]:
    """The time for each set, thumbnail included, once both sides have loaded their models."""
    results = []
    with scratch_folder() as scratch, Worker() as our_side, Worker() as peer:
        warm_up = _write_sets(scratch, "exr", 64, 1)
        our_side.time(ours.index, warm_up, 1)
        peer.time(plain.index, warm_up)
        for suffix, side, share in _KINDS:
            root = _write_sets(scratch, suffix, side, sets := share * THREADS.count)
            path = f"Indexing a {side // 1024}K {_FORMATS[suffix]} set"
            our_run = _each(our_side.time(ours.index, root, sets), sets)
            for name, reduced in _PEERS.items():
                if (
                    reduced or suffix == "jpg"
                ):  # elsewhere the two differ little, and the faster stands for both
                    their_run = _each(peer.time(plain.index, root, reduced=reduced), sets)
                    results.append(Comparison.of_runs(path, name, [our_run], [their_run]))
    return results


def _whole_command() -> Comparison:
    with scratch_folder() as scratch:
        root = _write_sets(scratch, "jpg", 2048, _COMMAND_SETS)
        our_run = time_process([sys.executable, "-m", "matseek", "index", root])
        script: list[str | Path] = [sys.executable, PEERS / "plain.py", "index", root]
        their_run = time_process(script, os.environ | {"HF_HUB_OFFLINE": "1"})
    path = f"`matseek index`, {_COMMAND_SETS} 2K JPEG sets"
    return Comparison.of_runs(path, "Plain script", [our_run], [their_run])


def _write_sets(scratch: Path, suffix: str, side: int, count: int) -> Path:
    root = scratch / f"{suffix}{side}"
    write_copies(write_set(root.with_suffix(".original"), side, suffix), root, count)
    return root


def _each(run: Run, sets: int) -> Run:
    return run._replace(seconds=run.seconds / sets)
