"""Train recipes in a work folder, sharing whatever two of them have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from matseek.progress import Progress
from matseek.research.datasets.folder import Dataset
from matseek.research.networks.distributed import on_leader
from matseek.research.networks.pictures import Network, int8_network, torch_network
from matseek.research.paper.cache import PictureCache
from matseek.research.paper.examples import Examples, load_examples
from matseek.research.paper.fitting import Fit, Stage, fit
from matseek.research.paper.settings import Recipe
from matseek.research.paper.towers import Front, Towers, load_backbone
from matseek.research.settings import digest

_REAL_RATE = 0.1


@dataclass(frozen=True, eq=False)
class Trained:
    recipe: Recipe
    digest: str  # of all that decided its weights
    towers: Towers
    cache: PictureCache
    fits: dict[str, Fit]  # by the kind of pairs


class Trainer:
    def __init__(self, work: Path, device: str, progress: Progress) -> None:
        self.work, self.device, self.progress = work, device, progress
        self._caches: dict[str, PictureCache] = {}
        self._examples: dict[str, Examples] = {}

    def train(self, recipe: Recipe, synthetic: Dataset | None, real: Dataset | None) -> Trained:
        """Synthetic pairs, then real ones. With neither, the towers are DINOv2 as published."""
        towers = Towers(recipe).to(self.device)
        fits: dict[str, Fit] = {}
        cache = self._cache_of(recipe)
        history = digest(recipe.model_dump(exclude={"synthetic_steps", "real_steps"}))
        (self.work / "checkpoints").mkdir(exist_ok=True)
        for kind, dataset, steps in (
            ("synthetic", synthetic, recipe.synthetic_steps),
            ("real", real, recipe.real_steps),
        ):
            if dataset and steps:
                history = digest([history, dataset.digest, steps])
                # Real pairs refine gently, unless they are all that the towers get.
                rate = recipe.learning_rate * (_REAL_RATE if fits else 1)
                stage = Stage(steps, rate, self.work / "checkpoints" / f"{history}.pt")
                report = partial(self.progress, f"Training {history} on {kind} pairs")
                fits[kind] = fit(
                    towers, cache, partial(self.examples, dataset, recipe), recipe, stage, report
                )
        return Trained(recipe, history, towers, cache, fits)

    def examples(self, dataset: Dataset, recipe: Recipe) -> Examples:
        key = digest(
            [dataset.digest, _input_of(recipe), recipe.seed, recipe.data_share, recipe.validation_share]
        )
        if key not in self._examples:
            cache = self._cache_of(recipe)
            self._examples[key] = on_leader(lambda: load_examples(dataset, cache, recipe, self.progress))
        return self._examples[key]

    def cache(self, name: object, side: int, open_network: Callable[[], Network]) -> PictureCache:
        """`name` says all that decides the network's output."""
        key = digest([name, side])
        if key not in self._caches:
            self._caches[key] = PictureCache(self.work / "cache" / key, side, open_network)
        return self._caches[key]

    def _cache_of(self, recipe: Recipe) -> PictureCache:
        def open_network() -> Network:
            if recipe.tuned == "all":
                return np.asarray
            front = Front(load_backbone(recipe), recipe.side)
            return int8_network(front, recipe.side) if recipe.int8 else torch_network(front, self.device)

        return self.cache(_input_of(recipe), recipe.side, open_network)


def _input_of(recipe: Recipe) -> list[object]:
    return ["pixels", recipe.side] if recipe.tuned == "all" else [recipe.backbone, recipe.side, recipe.int8]
