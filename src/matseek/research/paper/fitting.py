"""One stage of the paper's training."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from matseek.research.networks.checkpoints import save_whole
from matseek.research.networks.distributed import average_gradients, gather, on_leader, share
from matseek.research.paper.cache import PictureCache
from matseek.research.paper.examples import Examples
from matseek.research.paper.settings import Recipe
from matseek.research.paper.towers import Towers


@dataclass(frozen=True)
class Stage:
    steps: int
    learning_rate: float
    checkpoint: Path


@dataclass(frozen=True)
class Fit:
    """The step that was kept, and its mean reciprocal rank on validation, where there is any."""

    step: int
    reciprocal_rank: float | None


def pair_loss(regions: torch.Tensor, materials: torch.Tensor, recipe: Recipe) -> torch.Tensor:
    """Picture to material only. Every other row is a negative, even one of the same material."""
    scores = regions @ materials.T
    if recipe.loss == "infonce":
        return functional.cross_entropy(
            scores / recipe.temperature, torch.arange(len(scores)).to(scores.device)
        )
    others = ~torch.eye(len(scores), dtype=torch.bool, device=scores.device)
    return (recipe.margin + scores - scores.diagonal()[:, None]).relu()[others].mean()


@torch.no_grad()
def embed(tower: torch.nn.Module, cache: PictureCache, rows: torch.Tensor) -> torch.Tensor:
    device = next(tower.parameters()).device
    return torch.cat([tower(cache.take(chunk).to(device)).cpu() for chunk in rows.split(64)])


def fit(
    towers: Towers,
    cache: PictureCache,
    load: Callable[[], Examples],
    recipe: Recipe,
    stage: Stage,
    progress: Callable[[int, int], None],
) -> Fit:
    """Leaves the best checkpoint in `towers`. A run that was stopped ends as an unbroken one does."""
    device = next(towers.parameters()).device
    optimiser = torch.optim.Adam(towers.parameters(), stage.learning_rate, fused=True)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "max", factor=0.5, patience=1)
    parts = {"towers": towers, "optimiser": optimiser, "plateau": plateau}
    state: dict[str, Any] = (
        torch.load(stage.checkpoint, device, weights_only=True) if stage.checkpoint.exists() else {"step": 0}
    )
    for name in parts.keys() & state.keys():
        parts[name].load_state_dict(state[name])  # type: ignore[attr-defined]

    while state["step"] < stage.steps:
        examples = load()
        last = min(state["step"] + -(-stage.steps // recipe.checks), stage.steps)
        for step in range(state["step"], last):
            optimiser.zero_grad()
            take_gradients(
                towers, cache, examples.training[_batch(len(examples.training), recipe, step)], recipe
            )
            optimiser.step()
            progress(step + 1, stage.steps)

        rank = (
            on_leader(partial(_reciprocal_rank, towers, cache, examples))
            if len(examples.validation)
            else None
        )
        if rank is None or rank >= state.get("best_rank", 0):
            state |= {"best": deepcopy(towers.state_dict()), "best_step": last, "best_rank": rank}
        if rank is not None:
            plateau.step(rank)
        state = {name: value for name, value in state.items() if name not in parts} | {"step": last}
        if last < stage.steps:
            state |= {name: part.state_dict() for name, part in parts.items()}  # type: ignore[attr-defined]
        on_leader(partial(save_whole, state, stage.checkpoint))
    towers.load_state_dict(state["best"])
    return Fit(state["best_step"], state["best_rank"])


def take_gradients(towers: Towers, cache: PictureCache, pairs: torch.Tensor, recipe: Recipe) -> None:
    """Under torchrun each process embeds a share of the pairs, and has all the others as negatives."""
    device = next(towers.parameters()).device
    regions, materials = (
        gather(tower(cache.take(rows).to(device)), len(pairs))
        for tower, rows in zip((towers.region, towers.material), share(pairs).T, strict=True)
    )
    pair_loss(regions, materials, recipe).backward()
    average_gradients(towers.parameters())


def _batch(count: int, recipe: Recipe, step: int) -> torch.Tensor:
    epoch, place = divmod(step, max(1, count // recipe.batch))
    order = torch.randperm(count, generator=torch.Generator().manual_seed(recipe.seed * 1_000_003 + epoch))
    return order[place * recipe.batch : (place + 1) * recipe.batch]


def _reciprocal_rank(towers: Towers, cache: PictureCache, examples: Examples) -> float:
    """Against every sphere of the data set. Unlike a loss, it compares runs of different losses."""
    gallery = torch.tensor(sorted(examples.classes))
    spheres = embed(towers.material, cache, gallery)
    ranks = []
    for pairs in examples.validation.split(1024):
        scores = embed(towers.region, cache, pairs[:, 0]) @ spheres.T
        right = scores.gather(1, torch.searchsorted(gallery, pairs[:, 1:].contiguous()))
        # So that a tie, or a run gone to NaN, counts against the model.
        ranks.append((~(scores < right)).sum(dim=1))
    return float((1 / torch.cat(ranks)).mean())
