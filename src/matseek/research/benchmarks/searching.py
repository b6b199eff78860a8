"""Searching the built-in catalogue, warm and cold, beside DINOv2 in PyTorch and ONNX Runtime."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.encoder.trunk_spec import WIDTH
from matseek.rendering.geometry import sphere
from matseek.research.benchmarks import ours
from matseek.research.benchmarks.peers import onnx_pass, passes, plain
from matseek.research.benchmarks.photos import LARGE, QUERY, SMALL, surface, write_photo
from matseek.research.benchmarks.timing import PEERS, Comparison, Run, Worker, scratch_folder, time_process

_ROUNDS, _QUICK_CALLS, _FILE_ROUNDS = 3, 10, 5
_BOX = (1500, 1000, 2500, 2000)
_CATALOGUE_SIZE = 2301
_WHOLE, _MASKED = "Warm query, whole picture", "Warm query, round mask"
_FP32 = "DINOv2-S pass, PyTorch fp32"


def warm_query() -> list[Comparison]:
    """From pixels to ranked matches, against each peer's forward pass alone."""
    random, runs = np.random.default_rng(), defaultdict[str, list[Run]](list)
    with scratch_folder() as scratch, ExitStack() as stack:
        passes.export_int8(graph := scratch / "int8.onnx")
        peers: dict[str, tuple[Callable[..., None], list, int]] = {
            _FP32: (passes.small, ["float32"], _QUICK_CALLS),
            "DINOv2-S pass, PyTorch bf16": (passes.small, ["bfloat16"], 1),
            "DINOv2-S pass, ONNX Runtime int8": (onnx_pass.run, [graph], _QUICK_CALLS),
            "ViT-L/14 pass, PyTorch fp32": (passes.large, [], 1),
        }
        our_side, *workers = (stack.enter_context(Worker()) for _ in range(1 + len(peers)))
        # The sides take turns, so that a change in the machine's load falls on all.
        for _ in range(_ROUNDS):
            for path, mask in {_WHOLE: None, _MASKED: sphere(QUERY[0]).mask}.items():
                for picture in [surface(QUERY) for _ in range(_QUICK_CALLS)]:
                    runs[path].append(our_side.time(ours.ask, "search", picture, mask=mask))
            for worker, (peer, (call, arguments, count)) in zip(workers, peers.items(), strict=True):
                for pixels in random.standard_normal(
                    (count + (peer not in runs), 1, 3, 224, 224), np.float32
                ):
                    runs[peer].append(worker.time(call, pixels, *arguments))
    pairs = [*((_WHOLE, peer) for peer in peers), (_MASKED, _FP32)]
    # A side's first call loads its model.
    return [Comparison.of_runs(path, peer, runs[path][1:], runs[peer][1:]) for path, peer in pairs]


def warm_files() -> list[Comparison]:
    """From a JPEG file to ranked matches, against a plain script that has loaded its model."""
    runs = defaultdict[str, list[tuple[Run, Run]]](list)
    with scratch_folder() as scratch, Worker() as our_side, Worker() as peer:
        vectors, mask = _write_vectors(scratch), scratch / "mask.png"
        disc = Image.new("L", LARGE)
        disc.paste(255, _BOX, Image.fromarray(sphere(_BOX[2] - _BOX[0]).mask))
        disc.save(mask)
        for _ in range(1 + _FILE_ROUNDS):
            small, large = (write_photo(scratch / f"{size[0]}.jpg", size) for size in (SMALL, LARGE))
            queries: dict[str, tuple[Path, dict]] = {
                "0.3-megapixel JPEG": (small, {}),
                "12-megapixel JPEG": (large, {}),
                "box in a 12-megapixel JPEG": (large, {"box": _BOX}),
                "mask file on a 12-megapixel JPEG": (large, {"mask": mask}),
            }
            # Not call by call: the threads of one side spin on for a while after its work.
            mine = [our_side.time(ours.ask, "search", photo, **region) for photo, region in queries.values()]
            for (path, (photo, region)), run in zip(queries.items(), mine, strict=True):
                runs[path].append((run, peer.time(plain.search, photo, vectors, _BOX if region else None)))
    return [
        Comparison.of_pairs(f"Warm query, {path}", "Plain script, warm", pairs[1:])
        for path, pairs in runs.items()
    ]


def cold_search() -> list[Comparison]:
    """A new process for each search of a JPEG, with the models on disk and the peer's vectors ready."""
    results = []
    with scratch_folder() as scratch:
        vectors, photo = _write_vectors(scratch), write_photo(scratch / "photo.jpg", SMALL)
        command: list[str | Path] = [sys.executable, "-m", "matseek", "search", photo]
        script: list[str | Path] = [sys.executable, PEERS / "plain.py", "search", photo, vectors]
        time_process(command)  # downloads and prepares the model, if this is its first use
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        for name, size, count in (("0.3-megapixel", SMALL, 2), ("12-megapixel", LARGE, 3)):
            pairs = []
            for _ in range(count):
                write_photo(photo, size)
                pairs.append((time_process(command), time_process(script, offline)))
            results.append(Comparison.of_pairs(f"`matseek search`, {name} JPEG", "Plain script", pairs))
        clicks = [
            (time_process([*command, "--point", f"{900 * number},1500"]), theirs)
            for number, (_, theirs) in enumerate(pairs, 1)
        ]
        results.append(
            Comparison.of_pairs(
                "`matseek search --point`, 12-megapixel JPEG", "Plain script, no click", clicks
            )
        )
    return results


def _write_vectors(folder: Path) -> Path:
    np.save(
        file := folder / "vectors.npy", np.random.default_rng().random((_CATALOGUE_SIZE, WIDTH), np.float32)
    )
    return file
