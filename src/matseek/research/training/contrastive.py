"""Learn likeness by symmetric InfoNCE, on batches of subjects that are easily confused."""

from pathlib import Path

import torch
from torch.nn import functional

from matseek.progress import Progress
from matseek.research.networks.checkpoints import save_whole
from matseek.research.networks.distributed import average_gradients, gather, is_leader, share
from matseek.research.training.examples import Examples
from matseek.research.training.head import Head
from matseek.research.training.settings import Settings

# Neighbours are found again, and a checkpoint is saved, after this many steps.
_ROUND = 250
_NEIGHBOURS = 24
_GROUP = 4


def fit_likeness(
    head: Head,
    examples: Examples,
    settings: Settings,
    *,
    device: str,
    checkpoint: Path,
    progress: Progress,
) -> None:
    """Carries on from `checkpoint` if it exists, with the result that an unbroken run gives."""
    network = head.to(device).likeness
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]

    subjects = examples.training
    while done < settings.steps:
        # Dropout draws more in a process with a larger share, so batches have a generator of their own.
        torch.manual_seed(seed := settings.seed * 1_000_003 + done)
        draws = torch.Generator().manual_seed(seed)
        # An untrained head's neighbours mean nothing.
        neighbours = _neighbours(head, examples, subjects, device) if done else None
        head.train()
        for step in range(done, min(done + _ROUND, settings.steps)):
            optimiser.param_groups[0]["lr"] = settings.learning_rate * _schedule(step / settings.steps)
            batch = subjects[_draw(len(subjects), neighbours, settings.batch, draws)]
            rows = examples.first_query[batch]
            rows += (torch.rand(len(batch), generator=draws) * examples.query_count[batch]).long()
            loss = _loss(head, examples, batch, rows, settings, device)
            optimiser.zero_grad()
            loss.backward()
            average_gradients(network.parameters())
            optimiser.step()
            progress("Training", step + 1, settings.steps)
        done = step + 1
        if is_leader():
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": done}
            save_whole(state, checkpoint)
    head.eval().cpu()


def _schedule(share: float) -> float:
    return min(0.02 + share / 0.05, (1 - share) / 0.95)


def _draw(count: int, neighbours: torch.Tensor | None, batch: int, draws: torch.Generator) -> torch.Tensor:
    order = torch.randperm(count, generator=draws)
    if neighbours is None:
        return order[:batch]
    anchors = order[: max(1, batch // _GROUP), None]
    near = neighbours[
        anchors, torch.randint(neighbours.shape[1], (len(anchors), _GROUP - 1), generator=draws)
    ]
    return torch.cat([anchors, near], dim=1).unique()


@torch.no_grad()
def _neighbours(head: Head, examples: Examples, subjects: torch.Tensor, device: str) -> torch.Tensor:
    head.eval()
    with _mixed_precision(device):
        views = (head.standardise(examples.views[chunk].to(device)) for chunk in subjects.split(1024))
        vectors = torch.cat([head.likeness(chunk, region=False) for chunk in views])
        count = min(_NEIGHBOURS + 1, len(vectors))
        return torch.cat([(chunk @ vectors.T).topk(count).indices for chunk in vectors.split(1024)]).cpu()


def _loss(
    head: Head, examples: Examples, batch: torch.Tensor, rows: torch.Tensor, settings: Settings, device: str
) -> torch.Tensor:
    queries = head.standardise(examples.queries[share(rows), None].to(device))
    views = head.standardise(examples.views[share(batch)].to(device))
    with _mixed_precision(device):
        regions = gather(head.likeness(queries, region=True), len(batch))
        materials = gather(head.likeness(views, region=False), len(batch))
    identity = examples.identity[batch].to(device)
    # Two passes over one source are not each other's negatives.
    twins = (identity[:, None] == identity).fill_diagonal_(False)
    logits = (regions @ materials.T / settings.temperature).masked_fill(twins, -torch.inf)
    targets = torch.arange(len(batch), device=device)
    return (functional.cross_entropy(logits, targets) + functional.cross_entropy(logits.T, targets)) / 2


def _mixed_precision(device: str) -> torch.autocast:
    # Where bfloat16 is emulated, it is slower than float32.
    native = (
        torch.cuda.is_bf16_supported()
        if device == "cuda"
        else torch.cpu.get_capabilities().get("avx512_bf16")
    )
    return torch.autocast(device, torch.bfloat16, enabled=bool(native))
