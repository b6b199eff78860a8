"""The same shots through both back ends: how close they are, and what each costs."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from matseek import srgb
from matseek.rendering.render import Render
from matseek.rendering.texture import pack_texture
from matseek.research.datasets.cycles import CyclesBackend
from matseek.research.datasets.scenery import Scenery
from matseek.research.datasets.settings import SyntheticSettings
from matseek.research.datasets.shots import FastBackend
from matseek.research.datasets.sources import SyntheticSources

_SHOWN, _TILE = 8, 144


@dataclass(frozen=True)
class Agreement:
    """Means over the shots. Errors are in 8-bit sRGB levels, where both masks hold."""

    shots: int
    mean_error: float
    worst_error: float
    mask_iou: float
    cycles_seconds: float
    picture: Image.Image


def compare_backends(
    sources: SyntheticSources, settings: SyntheticSettings, blender_python: Path, shots: int
) -> Agreement:
    """Each shot has another material. Blender's start is left out of its time."""
    scenery, random = Scenery(sources, settings, 0), np.random.default_rng(settings.seed)
    fast, renders, seconds = FastBackend(), [], []
    with closing(CyclesBackend(blender_python, settings.samples)) as cycles:
        for place in np.resize(random.permutation(len(sources.materials)), shots):
            shot, _ = next(scenery.shots(pack_texture(sources.materials[place].read(2 * settings.side))))
            start = time.perf_counter()
            reference = cycles.render(shot)
            seconds.append(time.perf_counter() - start)
            renders.append((fast.render(shot), reference))
        seconds[0] = cycles.seconds[0]
    errors = [mean_error(*pair) for pair in renders]
    overlaps = [(a.mask & b.mask).sum() / max(1, (a.mask | b.mask).sum()) for a, b in renders]
    figures = (np.mean(errors), max(errors), np.mean(overlaps), np.mean(seconds))
    mean, worst, iou, cost = np.array(figures).tolist()
    return Agreement(shots, mean, worst, iou, cost, _side_by_side(renders[:_SHOWN]))


def mean_error(ours: Render, reference: Render) -> float:
    both = ours.mask & reference.mask
    return float(_difference(ours, reference)[both].mean()) if both.any() else 0.0


def _difference(ours: Render, reference: Render) -> np.ndarray:
    return 255 * np.abs(srgb.from_linear(ours.radiance) - srgb.from_linear(reference.radiance))


def _side_by_side(renders: list[tuple[Render, Render]]) -> Image.Image:
    sheet = Image.new("RGB", (_TILE * len(renders), 3 * _TILE))
    for column, (ours, reference) in enumerate(renders):
        difference = np.minimum(2 * _difference(ours, reference), 255).astype(np.uint8)
        for row, pixels in enumerate(
            (srgb.to_bytes(ours.radiance), srgb.to_bytes(reference.radiance), difference)
        ):
            sheet.paste(Image.fromarray(pixels).resize((_TILE, _TILE)), (column * _TILE, row * _TILE))
    for row, label in enumerate(("fast", "Cycles", "difference x 2")):
        ImageDraw.Draw(sheet).text((4, row * _TILE + 2), label, "white", stroke_width=1, stroke_fill="black")
    return sheet
