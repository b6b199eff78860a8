"""The trained part of the encoder: from the trunk's features to vectors."""

import torch
from torch import nn
from torch.nn import functional

from matseek.encoder.color_statistics import COLOR_FEATURES
from matseek.encoder.features import FEATURES
from matseek.encoder.trunk_spec import POOLED_BLOCKS, TRUNK_FEATURES, WIDTH
from matseek.training.settings import Settings
from matseek.training.sources import CLASSES

LIKENESS = 256
LOOK = 244
DIMENSIONS = LIKENESS + LOOK + len(CLASSES)
# The class token and the last two pooled blocks.
SEMANTIC = torch.cat(
    [torch.arange(WIDTH), torch.arange(WIDTH * (2 * len(POOLED_BLOCKS) - 3), TRUNK_FEATURES)]
)


class Head(nn.Module):
    """A vector has three parts, and a score is the weighted sum of their dot products.

    Likeness is learnt from pairs. Look is a projection of the trunk's own features, which keeps what it
    knows of real photos. The class probabilities keep a match the right kind of material. They weigh more
    for a real photo, which seldom has an exact match, than for a render, whose likeness settles it.
    """

    mean: torch.Tensor
    spread: torch.Tensor
    look_projection: torch.Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        hidden = settings.hidden
        self.weights = (settings.look_weight, settings.render_class_weight, settings.photo_class_weight)
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(FEATURES))
        self.register_buffer("look_projection", torch.zeros(len(SEMANTIC), LOOK))
        self.texture = nn.Sequential(nn.Dropout(settings.input_dropout), nn.Linear(TRUNK_FEATURES, hidden))
        # Colour has a path of its own, or its few numbers would drown among the trunk's.
        self.color = nn.Sequential(nn.Linear(COLOR_FEATURES, 256), nn.GELU(), nn.Linear(256, hidden))
        self.region_side, self.material_side = (_Residual(hidden, settings.dropout) for _ in range(2))
        self.likeness = nn.Linear(hidden, LIKENESS)
        self.classifier = nn.Linear(len(SEMANTIC), len(CLASSES))
        self.render_or_photo = nn.Linear(len(SEMANTIC), 2)

    def standardise(self, features: torch.Tensor) -> torch.Tensor:
        return (features - self.mean) / self.spread

    def embed_likeness(self, views: torch.Tensor, side: nn.Module) -> torch.Tensor:
        """From standardised features, ... x views x features."""
        texture, color = views.split([TRUNK_FEATURES, COLOR_FEATURES], dim=-1)
        hidden = self.texture(texture.mean(dim=-2)) + self.color(color).mean(dim=-2)
        return functional.normalize(self.likeness(side(hidden)).float(), dim=-1)

    def embed(self, features: torch.Tensor, *, region: bool) -> torch.Tensor:
        """From raw features, ... x views x features. Only regions carry the parts' weights."""
        views = self.standardise(features)
        semantic = views[..., SEMANTIC].mean(dim=-2)
        parts = [
            self.embed_likeness(views, self.region_side if region else self.material_side),
            functional.normalize(semantic @ self.look_projection, dim=-1),
            self.classifier(semantic).softmax(dim=-1),
        ]
        if region:
            look, for_render, for_photo = self.weights
            is_photo = self.render_or_photo(semantic).softmax(dim=-1)[..., 1:]
            kind = for_render + (for_photo - for_render) * is_photo
            parts = [part * weight for part, weight in zip(parts, (1 - look - kind, look, kind), strict=True)]
        return torch.cat(parts, dim=-1)

    def forward(self, views: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        # A batch of one: without it, the exporter writes products that the quantiser leaves in float32.
        return self.embed(views[None], region=True)[0], self.embed(views[None], region=False)[0]


class _Residual(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.LayerNorm(width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, width)
        )

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        return hidden + self.branch(hidden)
