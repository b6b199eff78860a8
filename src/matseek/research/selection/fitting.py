"""Teach the network that a click on a cell selects the cells of its material."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from matseek.encoder.trunk_spec import WIDTH
from matseek.research.networks.graphs import trace
from matseek.research.scenes.layout import BACKDROP
from matseek.research.selection.examples import Examples
from matseek.research.selection.network import CellNetwork
from matseek.selection.cells import BLOCKS, CELL_SIDE, COLOUR_FEATURES, cell_colours
from matseek.selection.grouping import SAME, SHARPNESS

SCENES, EPOCHS, SEED = 1700, 7, 1
VALIDATION = 120  # the last pictures, which are not trained on
_BATCH, _CLICKS = 4, 40
_SLOTS = 10


def fit(examples: Examples, epochs: int, seed: int, report: Callable[[str], object]) -> CellNetwork:
    torch.manual_seed(seed)
    network = CellNetwork(examples.mean, examples.axes)
    components = torch.from_numpy(examples.components)
    colours = torch.from_numpy(np.stack([cell_colours(picture) for picture in examples.pixels]))
    shares = torch.from_numpy(np.stack([_slot_shares(slots) for slots in examples.slots]))

    def losses(batch: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        cells = network.from_components(components[batch].float(), colours[batch])
        return _click_losses(cells.flatten(1, 2), shares[batch])

    trained = len(components) - VALIDATION
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.15, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, epochs * -(-trained // _BATCH), pct_start=0.1, cycle_momentum=False
    )
    for epoch in range(epochs):
        overlaps = []
        for batch in torch.randperm(trained).split(_BATCH):
            entropy, overlap = losses(batch)
            optimiser.zero_grad()
            (2 * entropy - overlap).backward()
            optimiser.step()
            schedule.step()
            overlaps.append(overlap.item())
        with torch.no_grad():
            held_out = [losses(batch)[1].item() for batch in torch.arange(trained, len(components)).split(20)]
        report(f"Epoch {epoch + 1}: soft IoU {np.mean(overlaps):.3f}, held out {np.mean(held_out):.3f}")
    return network


def _slot_shares(slots: np.ndarray) -> np.ndarray:
    """Cells x slots, the backdrop first: how much of each cell is of each."""
    cells = np.arange(len(slots)) // CELL_SIDE
    side = cells[-1] + 1
    places = (cells[:, None] * side + cells) * _SLOTS + slots - BACKDROP
    counts = np.bincount(places.ravel(), minlength=side * side * _SLOTS)
    return (counts.reshape(-1, _SLOTS) / CELL_SIDE**2).astype(np.float32)


def _click_losses(cells: torch.Tensor, shares: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Cross-entropy and soft IoU of random clicks, which favour small parts and avoid edges."""
    purity, slot = shares.max(dim=2)
    # A backdrop may be a photo of anything, so nothing is asked of a click on it.
    chances = purity**6 * shares.sum(dim=1).gather(1, slot) ** -0.6 * ((slot > 0) + 1e-6)
    clicks = torch.multinomial(chances, _CLICKS, replacement=True)
    pictures = torch.arange(len(cells))[:, None]
    logits = SHARPNESS * (cells[pictures, clicks] @ cells.mT - SAME)
    wanted = shares.mT[pictures, slot[pictures, clicks]]
    selected = logits.sigmoid()
    both = (selected * wanted).sum(dim=2)
    overlap = both / (selected.sum(dim=2) + wanted.sum(dim=2) - both)
    return functional.binary_cross_entropy_with_logits(logits, wanted), overlap.mean()


def export_network(network: CellNetwork) -> bytes:
    """The graph takes `tokens` and `colours` and gives `cells`, for one picture of any size."""
    rows, columns = torch.export.Dim("rows"), torch.export.Dim("columns")
    return trace(
        network,
        torch.zeros(1, 4, 5, len(BLOCKS), WIDTH),
        torch.zeros(1, 8, 10, COLOUR_FEATURES),
        input_names=["tokens", "colours"],
        output_names=["cells"],
        dynamic_shapes=({1: rows, 2: columns}, {1: 2 * rows, 2: 2 * columns}),
    ).model_proto.SerializeToString()
