"""Save the gradients of one batch into the folder named first, then run the command that follows."""

import os
import sys
from pathlib import Path

import torch

from matseek.cli import main
from matseek.research.networks.distributed import joined
from matseek.research.paper.fitting import take_gradients
from matseek.research.paper.settings import Settings
from matseek.research.paper.towers import Towers

# Of odd length, so that the shares differ in size.
PAIRS = torch.arange(10).view(5, 2)


class Tokens:
    def take(self, rows):
        return torch.randn(10, 6, 384, generator=torch.Generator().manual_seed(0))[rows]


def gradients(recipe, *batches):
    towers = Towers(recipe)
    for pairs in batches:
        take_gradients(towers, Tokens(), pairs, recipe)
    return torch.cat([each.grad.flatten() for each in towers.parameters() if each.grad is not None]) / len(
        batches
    )


if __name__ == "__main__":
    root = Path(sys.argv.pop(1))
    with joined("cpu"):
        recipe = Settings.read(root / "settings.toml").recipe
        torch.save(gradients(recipe, PAIRS), root / f"gradients-{os.environ['RANK']}.pt")
        main()
