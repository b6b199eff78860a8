"""The trained part of the encoder: from the trunk's features to a material's vector or a region's query."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from matseek.encoder.color_statistics import COLOR_FEATURES, MEDIAN_COLOR
from matseek.encoder.features import FEATURES
from matseek.encoder.trunk_spec import POOLED_BLOCKS, TRUNK_FEATURES, WIDTH
from matseek.research.sources import CLASSES
from matseek.research.training.phrases import PHRASES
from matseek.research.training.settings import Settings

PART = 256
DIMENSIONS = 512
# Of lightness, redness and blueness. Lightness counts for less, as a photo's exposure is not known.
_TONE_SPANS = (1.2, 0.5, 0.5)
# Keeps a tone small beside the surface, so that a material's score against itself stays about 1.
_TONE_SCALE = 0.1
SURFACE = DIMENSIONS - len(CLASSES) - len(_TONE_SPANS) - 1
# The class token and the last two pooled blocks.
SEMANTIC = torch.cat(
    [torch.arange(WIDTH), torch.arange(WIDTH * (2 * len(POOLED_BLOCKS) - 3), TRUNK_FEATURES)]
)
_PHRASE_COUNTS = [len(PHRASES[name]) for name in CLASSES]
# Below this log-probability, one class is as wrong as another.
_RULED_OUT = -3.0
# The second row's score is drawn towards a bar, which only a close surface passes in the first row.
_KIND_SLOPE = 0.3
# Cycles' renders look a little more like photos than ours do, and must still count as renders.
_GATE_SHARPNESS = 3.0
SIGNS = 3


class Reading(NamedTuple):
    surface: torch.Tensor
    classes: torch.Tensor  # log-probabilities
    photo: torch.Tensor  # the chance that it is a real photo, and not a render
    signs: torch.Tensor  # of a photo: that it is one, how clear its class is, and how well any phrase fits
    tone: torch.Tensor


class Head(nn.Module):
    """A material's vector is its surface, its tone and the square of that, then its class probabilities.

    A query has two rows, and the better one gives the score. The first looks for this very surface. The
    second, for when the library lacks it, looks for the nearest one of the right kind and colour.
    """

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(FEATURES))
        self.likeness = Likeness(settings)
        self.region_discriminant, self.material_discriminant = (nn.Linear(FEATURES, PART) for _ in range(2))
        self.look = nn.Linear(len(SEMANTIC), PART, bias=False)
        self.packing = nn.Linear(3 * PART, SURFACE, bias=False)
        self.color_blind = nn.Linear(SURFACE, SURFACE, bias=False)
        self.material_classifier = nn.Linear(FEATURES, len(CLASSES))
        self.region_classifier = nn.Linear(len(SEMANTIC), len(CLASSES))
        self.render_or_photo = nn.Linear(len(SEMANTIC), 2)
        # These two move all of a query's scores alike, so that one scale of confidence fits every query.
        self.rivals = nn.Linear(SURFACE, 1)
        self.sureness = nn.Linear(SIGNS, 1, bias=False)
        self.phrases = nn.Linear(len(SEMANTIC), sum(_PHRASE_COUNTS))

    def standardise(self, features: torch.Tensor) -> torch.Tensor:
        return (features - self.mean) / self.spread

    def tone(self, features: torch.Tensor) -> torch.Tensor:
        """The first view's median colour, each number from -1 to 1, from raw features."""
        median = (features[..., 0, :] - self.mean)[..., [TRUNK_FEATURES + place for place in MEDIAN_COLOR]]
        return (median / median.new_tensor(_TONE_SPANS)).tanh()

    def parts(self, views: torch.Tensor, *, region: bool) -> torch.Tensor:
        """Three measures of a surface as one unit vector, from standardised ... x views x features."""
        features, settings = views.mean(dim=-2), self.settings
        discriminant = self.region_discriminant if region else self.material_discriminant
        measures = (
            self.likeness(views, region=region),
            discriminant(features),
            self.look(features[..., SEMANTIC]),
        )
        weights = (
            1 - settings.discriminant_weight - settings.look_weight,
            settings.discriminant_weight,
            settings.look_weight,
        )
        pairs = zip(measures, weights, strict=True)
        return torch.cat([functional.normalize(each, dim=-1) * weight**0.5 for each, weight in pairs], dim=-1)

    def material(self, features: torch.Tensor) -> torch.Tensor:
        """... x DIMENSIONS from raw features, ... x views x features."""
        views = self.standardise(features)
        chances = self.material_classifier(views.mean(dim=-2)).softmax(dim=-1)
        surface, tone = self.packing(self.parts(views, region=False)), self.tone(features)
        return torch.cat([surface, _TONE_SCALE * tone, _TONE_SCALE * _square(tone), chances], dim=-1)

    def read(self, features: torch.Tensor) -> Reading:
        """From a region's raw features, ... x 1 x features."""
        views = self.standardise(features)
        surface, semantic = self.packing(self.parts(views, region=True)), views.mean(dim=-2)[..., SEMANTIC]
        taught = class_logits(self.phrases(semantic))
        classes = (taught + self.settings.label_weight * self.region_classifier(semantic)).log_softmax(dim=-1)
        photo = (_GATE_SHARPNESS * self.render_or_photo(semantic)).softmax(dim=-1)[..., 1:]
        signs = [
            torch.ones_like(photo),
            classes.amax(dim=-1, keepdim=True),
            taught.logsumexp(-1, keepdim=True) / 4,
        ]
        return Reading(surface, classes, photo, photo * torch.cat(signs, dim=-1), self.tone(features))

    def query(self, reading: Reading, *, color: bool = True) -> torch.Tensor:
        """... x 2 x DIMENSIONS."""
        settings, photo = self.settings, reading.photo
        surface = reading.surface if color else self.color_blind(reading.surface)
        doubt = (reading.classes - reading.classes.amax(dim=-1, keepdim=True)).clamp(min=_RULED_OUT)
        # Class probabilities sum to one, so a number added to all of them is added to the score.
        shift = self.sureness(reading.signs) - (1 - photo) * self.rivals(reading.surface)
        # Where no surface is close, their likeness says little of colour, so the tones' squared distance is
        # taken off. The query's own square counts half, or a vivid colour would cost it its class.
        weight = photo * (settings.kind_color_weight if color else 0)
        tone = weight / _TONE_SCALE * torch.cat([2 * reading.tone, -torch.ones_like(photo)], dim=-1)
        classes = settings.kind_class_weight * doubt - weight * _square(reading.tone) / 2
        exact = torch.cat([surface, 0 * tone, photo * settings.exact_class_weight * doubt + shift], dim=-1)
        # A render is mostly of a material that the library has, and a photo seldom is.
        bar = settings.render_bar + photo * (settings.photo_bar - settings.render_bar)
        kind = torch.cat(
            [_KIND_SLOPE * surface, _KIND_SLOPE * tone, _KIND_SLOPE * (classes - bar) + bar + shift], dim=-1
        )
        return torch.stack([exact, kind], dim=-2)

    def forward(self, views: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The queries with and without colour, and the material's vector."""
        # A batch of one: without it, the exporter writes products that the quantiser leaves in float32.
        reading = self.read(views[None])
        queries = torch.cat([self.query(reading), self.query(reading, color=False)])
        return queries, self.material(views[None])[0]


def _square(tone: torch.Tensor) -> torch.Tensor:
    return tone.square().sum(dim=-1, keepdim=True)


def class_logits(phrase_logits: torch.Tensor) -> torch.Tensor:
    return torch.stack(
        [each.logsumexp(dim=-1) for each in phrase_logits.split(_PHRASE_COUNTS, dim=-1)], dim=-1
    )


class Likeness(nn.Module):
    """The one part that is learnt by gradient descent."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        hidden = settings.hidden
        self.texture = nn.Sequential(nn.Dropout(settings.input_dropout), nn.Linear(TRUNK_FEATURES, hidden))
        # Colour has a path of its own, or its few numbers would drown among the trunk's.
        self.color = nn.Sequential(nn.Linear(COLOR_FEATURES, 256), nn.GELU(), nn.Linear(256, hidden))
        self.region_side, self.material_side = (
            nn.Sequential(
                nn.LayerNorm(hidden), nn.GELU(), nn.Dropout(settings.dropout), nn.Linear(hidden, hidden)
            )
            for _ in range(2)
        )
        self.out = nn.Linear(hidden, PART)

    def forward(self, views: torch.Tensor, *, region: bool) -> torch.Tensor:
        texture, color = views.split([TRUNK_FEATURES, COLOR_FEATURES], dim=-1)
        hidden = self.texture(texture.mean(dim=-2)) + self.color(color).mean(dim=-2)
        side = self.region_side if region else self.material_side
        return functional.normalize(self.out(hidden + side(hidden)).float(), dim=-1)
