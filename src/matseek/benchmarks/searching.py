"""Searching the built-in catalogue, warm and cold, beside DINOv2-S in PyTorch."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image
from transformers import Dinov2Model

from matseek.benchmarks.timing import PEERS, Comparison, time_call, time_process
from matseek.encoder.trunk_spec import REPOSITORY, WIDTH
from matseek.library import Library
from matseek.rendering.geometry import sphere
from matseek.training.noise import smooth_noise

_WARM_ROUNDS, _QUERIES_PER_ROUND = 6, 10
_COLD_RUNS = 3
_COLD_PHOTOS = {"0.3-megapixel": (480, 640), "12-megapixel": (3000, 4000)}


def warm_query() -> list[Comparison]:
    """From pixels to ranked matches, against the peer's forward pass alone. Every query is a new picture."""
    random = np.random.default_rng()
    peer = Dinov2Model.from_pretrained(REPOSITORY).eval()
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, MATSEEK_LIBRARY=empty):
        library = Library()
        masks = {"Warm query, whole photo": None, "Warm query, round mask": sphere(288).mask}
        ours: dict[str, list[float]] = {path: [] for path in masks}
        theirs = []
        # Rounds alternate, so that a change in the machine's load falls on both.
        for _ in range(_WARM_ROUNDS):
            with torch.inference_mode():
                theirs += [time_call(peer, torch.randn(1, 3, 224, 224)) for _ in range(_QUERIES_PER_ROUND)]
            for path, mask in masks.items():
                photos = [_photo(random, (288, 288)) for _ in range(_QUERIES_PER_ROUND)]
                ours[path] += [time_call(library.search, photo, mask=mask) for photo in photos]
    return [
        Comparison(path, "PyTorch fp32 pass", median(times), median(theirs)) for path, times in ours.items()
    ]


def cold_search() -> list[Comparison]:
    """A new process for each search of a JPEG, with the models on disk and the peer's vectors ready."""
    random = np.random.default_rng()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        photo, vectors = Path(scratch, "photo.jpg"), Path(scratch, "vectors.npy")
        np.save(vectors, random.standard_normal((2301, WIDTH), np.float32))
        environment = os.environ | {"MATSEEK_LIBRARY": scratch, "HF_HUB_OFFLINE": "1"}
        for name, shape in _COLD_PHOTOS.items():
            runs = []
            for _ in range(_COLD_RUNS):
                Image.fromarray(_photo(random, shape)).save(photo, quality=90)
                ours = time_process([sys.executable, "-m", "matseek", "search", photo], environment)
                theirs = time_process(
                    [sys.executable, PEERS / "plain_search.py", photo, vectors], environment
                )
                runs.append((ours[0], theirs[0], ours[1], theirs[1]))
            medians = np.median(runs, axis=0).tolist()
            results.append(Comparison(f"Cold search, {name} JPEG", "transformers script", *medians))
    return results


def _photo(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Blotches and grain, which make a JPEG about as large as a camera's."""
    shades = 20 * smooth_noise(random, shape, 12) + 10 * smooth_noise(random, shape, max(shape) // 3)
    return np.clip(shades[..., None] + random.integers(70, 170, 3), 0, 255).astype(np.uint8)
