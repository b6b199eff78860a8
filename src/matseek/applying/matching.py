"""Which material each part should get: by its own look, or by the parts of a photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from matseek import srgb
from matseek.applying.drawing import close_up
from matseek.applying.looks import Look
from matseek.applying.parts import Part
from matseek.errors import MatseekError
from matseek.index.filtering import Filter
from matseek.index.names import words_in
from matseek.index.results import Match
from matseek.library import Library
from matseek.photos.opening import ImageSource
from matseek.photos.region import Region
from matseek.verdict import has_good_match

_ASKED, _KEPT = 20, 4
_CLASS_WORDS = {
    "fabric": "cloth velvet linen cotton wool denim upholstery cushion",
    "metal": "steel iron chrome brass copper gold silver bronze aluminium aluminum",
    "wood": "wooden oak walnut pine birch teak timber",
    "stone": "marble granite concrete rock",
    "ceramic": "porcelain",
}
# What speaks for pairing a part of the model with one of the photo, beside a like share of the whole.
_SAME_CLASS, _SAME_COLOR, _BACKDROP, _TAKEN = 1.5, 1.0, 2.5, 1.0


@dataclass(frozen=True)
class Surface:
    """The parts that share a material, or a part of the photo."""

    matches: list[Match]  # best first, and none offline
    basis: str  # in words
    share: float
    material_class: str | None
    color: np.ndarray | None  # the mean, in sRGB
    border: float = 0.0  # how much of the photo's edge it takes up
    tint: str | None = None  # of a part of the photo


def model_surface(
    library: Library,
    parts: Sequence[Part],
    look: Look,
    share: float,
    meanings: Mapping[str, str],
    only: Filter,
) -> Surface:
    largest = max(parts, key=lambda part: part.area)
    region, stated = close_up(largest, look), _stated_class(largest, look, meanings)
    matches, basis = _search(library, region, only), "its look"
    # A plain colour looks like any plain material, so there the model's word for it counts for more.
    if stated and not (look.is_textured and has_good_match(matches)):
        narrowed = library.search_region(region, k=_ASKED, only=Filter(stated, only.source))
        if narrowed := _usable(narrowed):
            matches, basis = narrowed, f"its look, as {stated}"
    seen_class = matches[0].material_class if look.is_textured else None
    color = srgb.from_linear(look.color) if largest.look else None
    return Surface(matches, basis, share, stated or seen_class, color)


def photo_surfaces(library: Library, photo: ImageSource, only: Filter) -> list[Surface]:
    """Parts with the same best match are one surface, split by light or distance."""
    selector = library.selector(photo)
    surfaces: dict[str, Surface] = {}
    for number, mask in enumerate(selector.parts(), 1):
        region = selector.region(mask)
        matches, color = _search(library, region, only), region.pixels[region.mask].mean(axis=0) / 255
        border = float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())
        new = Surface(
            matches, f"photo part {number}", 0, matches[0].material_class, color, tint=matches[0].tint
        )
        same = surfaces.setdefault(matches[0].name, new)
        surfaces[matches[0].name] = replace(same, share=same.share + mask.mean(), border=same.border + border)
    return list(surfaces.values())


def pair(model: Sequence[Surface], photo: Sequence[Surface]) -> list[Surface]:
    """For each surface of the model, one of the photo. The likeliest pairs are settled first."""
    # What lies along the photo's edge is wall, floor or backdrop, and not the thing photographed.
    weights = np.array([surface.share * (1 - surface.border) ** 2 + 1e-6 for surface in photo])
    fitness = np.array(
        [
            [_fitness(own, seen, share) for seen, share in zip(photo, weights / weights.sum(), strict=True)]
            for own in model
        ]
    )
    chosen = {}
    for _ in model:
        row, column = divmod(int(fitness.argmax()), len(photo))
        # Of the near matches, one of the part's own class goes first: tweed and gravel can look alike.
        matches = sorted(photo[column].matches, key=lambda match: not _is_like(match, model[row]))
        chosen[row] = replace(photo[column], matches=matches)
        fitness[row] = -np.inf
        fitness[:, column] -= _TAKEN
    return [chosen[row] for row in range(len(model))]


def _fitness(own: Surface, seen: Surface, share: float) -> float:
    fitness = float(np.sqrt(own.share * share) - abs(np.sqrt(own.share) - np.sqrt(share)))
    fitness += _SAME_CLASS * np.mean([_is_like(match, own) for match in seen.matches])
    if own.color is not None:
        fitness -= _SAME_COLOR * np.abs(own.color - seen.color).mean()
    return fitness - _BACKDROP * seen.border


def _is_like(match: Match, own: Surface) -> bool:
    classes = {match.material_class, own.material_class}
    return len(classes) == 1 or classes == {"fabric", "leather"}  # either may upholster a part


def _search(library: Library, region: Region, only: Filter) -> list[Match]:
    if matches := _usable(library.search_region(region, k=_ASKED, only=only)):
        return matches
    raise MatseekError("No material can be used: the nearest are offline, or none is from that source.")


def _usable(matches: list[Match]) -> list[Match]:
    return [match for match in matches if not match.offline][:_KEPT]


def class_words(parts: Sequence[Part], classes: Sequence[str]) -> dict[str, str]:
    """The words that name a class, less those that all parts bear: a `VelvetSofa_leg` is not velvet."""
    named = [set(words_in(" ".join(part.names))) for part in parts]
    common = set.intersection(*named) if named[1:] else set()
    meanings = {word: name for name in classes for word in (name, *_CLASS_WORDS.get(name, "").split())}
    return {word: name for word, name in meanings.items() if word not in common and name != "other"}


def _stated_class(part: Part, look: Look, meanings: Mapping[str, str]) -> str | None:
    """What the material's or the part's name calls it; else metal, if a plain material is metallic."""
    for name in (str(part.look.get("name", "")), *part.names):
        if named := [meanings[word] for word in words_in(name) if word in meanings]:
            return named[-1]
    return "metal" if look.is_metal and not look.is_textured else None
