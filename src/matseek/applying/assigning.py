"""Which material each part gets: the one that the user chose, or else its match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from matseek.applying import matching
from matseek.applying.drawing import LookOf
from matseek.applying.mapping import metres_covered
from matseek.applying.parts import Part
from matseek.errors import MatseekError
from matseek.index.filtering import Filter
from matseek.index.names import fold
from matseek.library import Library
from matseek.photos.opening import ImageSource
from matseek.progress import Progress
from matseek.verdict import is_good

_KEEP = "keep"


@dataclass(frozen=True)
class Assignment:
    number: int
    part: str
    present: str  # the name of the material that it had
    material: str | None  # None where the part is left as it is
    basis: str  # why, in words
    box_projected: bool = False
    tint: str | None = None  # the colour that it has in the photo, as "#rrggbb"
    confidence: float | None = None
    good_match: bool | None = None  # None, like the confidence, where no search chose the material
    alternatives: tuple[str, ...] = ()


def assign(
    library: Library,
    parts: Sequence[Part],
    choices: Mapping[str, str],
    look_of: LookOf,
    photo: ImageSource | None,
    only: Filter,
    progress: Progress,
) -> tuple[Assignment, ...]:
    """Parts that share a material are matched as one. So are chosen ones, lest a choice move the others."""
    chosen = {part: name for key, name in choices.items() for part in _select(parts, str(key))}
    chosen = {
        part: _KEEP if fold(name) == _KEEP else library.info(name).name for part, name in chosen.items()
    }
    groups: dict[object, list[Part]] = {}
    for part in (part for part in parts if not look_of(part).is_see_through):
        groups.setdefault(part if part.material is None else part.material, []).append(part)
    found: dict[Part, matching.Surface] = {}
    if any(part not in chosen for group in groups.values() for part in group):
        library.check_search()
        seen = None if photo is None else matching.photo_surfaces(library, photo, only)
        total, surfaces = sum(part.area for part in parts), []
        meanings = matching.class_words(parts, library.classes)
        for done, group in enumerate(groups.values()):
            progress("Matching", done, len(groups))
            share = sum(part.area for part in group) / total
            surfaces.append(matching.model_surface(library, group, look_of(group[0]), share, meanings, only))
        surfaces = matching.pair(surfaces, seen) if seen else surfaces
        found = {part: each for group, each in zip(groups.values(), surfaces, strict=True) for part in group}
    return tuple(
        _assignment(number, part, chosen.get(part), found.get(part)) for number, part in enumerate(parts, 1)
    )


def _select(parts: Sequence[Part], key: str) -> list[Part]:
    if key.isdecimal() and 1 <= int(key) <= len(parts):
        return [parts[int(key) - 1]]
    wanted = fold(key).replace("[", "[[]")
    found = [
        part
        for part in parts
        if any(fnmatchcase(fold(str(name)), wanted) for name in (*part.names, part.look.get("name", "")))
    ]
    if not found:
        listed = ", ".join(f"{number} {part.names[0]}" for number, part in enumerate(parts[:12], 1))
        raise MatseekError(f'The model has no part "{key}". It has {listed}{", ..." if parts[12:] else "."}')
    return found


def _assignment(number: int, part: Part, choice: str | None, found: matching.Surface | None) -> Assignment:
    kept = Assignment(number, part.names[0], str(part.look.get("name", "")), None, "your choice")
    if choice == _KEEP:
        return kept
    changed = replace(kept, material=choice, box_projected=not all(map(metres_covered, part.pieces)))
    if choice:
        return changed
    if not found:
        return replace(kept, basis="see-through")
    best, *others = found.matches
    names = tuple(match.name for match in others)
    return replace(
        changed,
        material=best.name,
        basis=found.basis,
        tint=found.tint,
        confidence=best.confidence,
        good_match=is_good(best.confidence),
        alternatives=names,
    )
