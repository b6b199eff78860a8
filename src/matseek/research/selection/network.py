"""From the trunk's tokens and the cells' colours to a unit vector for each cell."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from matseek.selection.cells import COLOUR_FEATURES

_HIDDEN, _CELL_HIDDEN, _DIMENSIONS = 224, 64, 40


class CellNetwork(nn.Module):
    """All grids are pictures x rows x columns x features. A patch has two cells each way."""

    mean: torch.Tensor
    axes: torch.Tensor

    def __init__(self, mean: np.ndarray, axes: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean))
        self.register_buffer("axes", torch.tensor(axes))
        self.patch = nn.Linear(axes.shape[0] * axes.shape[2], _HIDDEN + _DIMENSIONS)
        self.scene = nn.Linear(_HIDDEN, _HIDDEN)
        self.around = nn.Conv2d(_HIDDEN, _HIDDEN, 3, padding=1, groups=_HIDDEN)
        self.quarters = nn.Linear(_HIDDEN, 4 * _CELL_HIDDEN)
        self.colour = nn.Sequential(nn.Linear(COLOUR_FEATURES, 32), nn.ReLU(), nn.Linear(32, _CELL_HIDDEN))
        self.beside = nn.Conv2d(_CELL_HIDDEN, _CELL_HIDDEN, 3, padding=1, groups=_CELL_HIDDEN)
        self.cell = nn.Linear(_CELL_HIDDEN, _DIMENSIONS)

    def forward(self, tokens: torch.Tensor, colours: torch.Tensor) -> torch.Tensor:
        components = torch.einsum("nrcbw,bwk->nrcbk", tokens - self.mean, self.axes)
        return self.from_components(components.flatten(3), colours)

    def from_components(self, components: torch.Tensor, colours: torch.Tensor) -> torch.Tensor:
        hidden, direct = self.patch(components).split([_HIDDEN, _DIMENSIONS], dim=3)
        context = _convolved(self.around, hidden) + self.scene(hidden.mean(dim=(1, 2), keepdim=True))
        quarters = self.quarters(functional.relu(hidden + context)).permute(0, 3, 1, 2)
        cells = functional.pixel_shuffle(quarters, 2).permute(0, 2, 3, 1) + self.colour(colours)
        cells = self.cell(functional.relu(cells + _convolved(self.beside, cells)))
        # A linear path, which keeps on real photos some of the distinctions that the trunk makes.
        direct = functional.interpolate(direct.permute(0, 3, 1, 2), scale_factor=2, mode="bilinear")
        return functional.normalize(cells + direct.permute(0, 2, 3, 1), dim=3)


def _convolved(convolution: nn.Conv2d, grid: torch.Tensor) -> torch.Tensor:
    return convolution(grid.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
