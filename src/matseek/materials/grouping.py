"""Gather the images of one place into looks: a colour map and the maps that go with it."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from matseek.materials import rules
from matseek.materials.file_names import fold, without_pixel_counts
from matseek.materials.files import Skipped
from matseek.materials.interpreting import Image


@dataclass
class Look:
    """The candidates for one material's maps, in all their resolutions and formats."""

    key: str  # unique in its place
    stem: str
    images: list[Image]
    variant: str = ""  # what tells it from other looks of the same stem, if there are any
    copy: str = ""  # the mark in its colour map's name, where that is needed to tell it apart


def group(images: list[Image], place: str) -> tuple[list[Look], list[Skipped]]:
    """`place` is the name of the folder that the images are in."""
    groups = _by_stem(images, place)
    worded = {stem for stem, members in groups.items() if any(image.is_color for image in members)}
    for stem, members in groups.items():
        if stem not in worded:
            _take_wordless_as_color(members)
    skipped = _drop_strays(groups, worded, place)
    _lend_colorless_maps(groups)
    looks = [each for members in groups.values() for look in _looks(members) for each in _copies(look)]
    placed = {image for look in looks for image in look.images}
    orphans = (
        image for image in images if image.word and image.kind is not rules.PREVIEW and image not in placed
    )
    return looks, skipped + [Skipped(image.file.shown, "no colour map goes with it") for image in orphans]


def _by_stem(images: list[Image], place: str) -> dict[str, list[Image]]:
    shortened = without_pixel_counts({image.stem for image in images} - {place})
    groups = defaultdict(list)
    for image in images:
        if rest := shortened.get(image.stem):
            image.name.resolution = int(re.split(r"\D", image.stem)[-1])
            image.stem = rest
        if image.kind is not rules.PREVIEW:
            groups[fold(image.stem)].append(image)
    return dict(groups)


def _take_wordless_as_color(members: list[Image]) -> None:
    """`oak.jpg` is the colour map, alone or beside `oak_normal.jpg`; by `oak_2K_normal.jpg`, a preview."""
    maps_are_sized = {image.name.resolution is not None for image in members if image.kind} == {True}
    for image in members:
        if image.kind is None and (image.name.resolution or not maps_are_sized):
            image.kind = rules.DIFFUSE


def _prefixes(stem: str) -> list[str]:
    """`a_b` and `a` for `a_b_c`."""
    return [stem[:end] for end in reversed(range(1, len(stem))) if stem[end] == "_"]


def _drop_strays(groups: dict[str, list[Image]], worded: set[str], place: str) -> list[Skipped]:
    """Remove the lone pictures that belong to a set beside them, and so are not textures of their own."""
    full = {stem for stem in worded if sum(bool(image.word) for image in groups[stem]) > 1}
    owns_place = len(worded) == 1 and any(f"_{stem}_" in f"_{fold(place)}_" or not stem for stem in full)
    skipped = []
    for stem, members in list(groups.items()):
        if any(image.word for image in members):
            continue
        owner = next(
            (
                p
                for p in _prefixes(stem)
                if p in full and _is_like_a_map(members[0], stem[len(p) + 1 :], groups[p])
            ),
            None,
        )
        if worded and rules.UNRELATED_PREVIEW.fullmatch(members[0].stem):
            reason = None
        elif owner:
            reason = f"named like a map of {groups[owner][0].stem}, but of no known kind"
        elif owns_place:
            reason = "a picture in a material's own folder that is not named as one of its maps"
        else:
            continue
        del groups[stem]
        skipped += [Skipped(image.file.shown, reason) for image in members if reason]
    return skipped


def _is_like_a_map(image: Image, ending: str, maps: list[Image]) -> bool:
    """`oak_MT` and `oak_wetness_4k` are maps of `oak`, but `oak_planks` may as well be another texture."""
    same_size = image.name.resolution and any(
        image.name.resolution == other.name.resolution for other in maps
    )
    return ending.isalpha() and bool(same_size or (len(ending) <= 4 and image.stem[-len(ending) :].isupper()))


def _roles(members: list[Image]) -> set[str]:
    return {role for image in members if image.kind for role in image.kind.roles}


def _lend_colorless_maps(groups: dict[str, list[Image]]) -> None:
    """`Felt_Normal` serves `Felt_Red_Color` and `Felt_Blue_Color`."""
    colorless = {stem: members for stem, members in groups.items() if not any(i.is_color for i in members)}
    for stem in colorless:
        del groups[stem]
    for stem, members in groups.items() if colorless else ():
        for prefix in _prefixes(stem) + [""] * (len(groups) == 1):
            if prefix in colorless and _roles(members).isdisjoint(_roles(colorless[prefix])):
                members += colorless[prefix]


def _looks(members: list[Image]) -> list[Look]:
    """One look for each colour variant. A map with a variant's tail or spelling serves that variant alone."""
    colors = defaultdict(list)
    for image in members:
        if image.is_color:
            colors[image.stem, fold(image.tail)].append(image)
    stems = {stem for stem, _ in colors}
    tails = {tail for _, tail in colors} - {""}
    maps = defaultdict(list)
    for image in members:
        if image.kind and not image.is_color:
            tail = fold(image.tail)
            # With no stem, the tail is the material's name (`normal_oak`), and fits no other.
            maps[tail if tail in tails or not image.stem else ""].append(image)
    looks = []
    for (stem, tail), images in colors.items():
        first = images[0]
        own = maps[tail] if tail else []
        shared = [image for image in maps[""] if not _roles([image]) <= _roles(own)] if own else maps[""]
        fitting = [image for image in own + shared if image.stem == stem or image.stem not in stems]
        look = Look(f"{stem}//{tail}", stem, images + (fitting if len(stems) > 1 else own + shared))
        if tail and not stem and not shared and not tail.isdigit():
            look.stem = first.tail
        elif tail and len(colors) > 1:
            look.variant = f"{first.word}_{first.tail}" if tail.isdigit() else first.tail
        looks.append(look)
    return looks


def _copies(look: Look) -> list[Look]:
    """`oak_color (1).jpg` may have been edited, or be the second of a series, so it is a look of its own."""
    colors = {image.name.copy: image for image in look.images if image.is_color}
    if list(colors) == [""]:
        return [look]
    return [
        replace(
            look,
            key=f"{look.key}/{mark}" if mark else look.key,
            images=[image for image in look.images if not image.is_color or image.name.copy == mark],
            copy=mark if len(colors) > 1 or not color.word else "",
        )
        for mark, color in colors.items()
    ]
