"""The user's index and the catalogues after it, as one. Of namesakes, the earlier index's is shown."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from matseek.index.filtering import Filter
from matseek.index.names import fold
from matseek.index.ranking import Query
from matseek.index.reader import Index
from matseek.index.results import MaterialInfo

Ranked = list[tuple[MaterialInfo, float]]


def rank(indexes: Sequence[Index], query: Query, model: str, k: int, only: Filter) -> Ranked:
    """The best `k` that pass the filter, best first. A set that lies in two places is one match."""
    ranked: Ranked = []
    for place, index in enumerate(indexes):
        asked = k + 1  # the one more may be the last one's online twin
        while True:
            found = index.nearest(query, model, asked, only)
            hidden = _hidden(indexes[:place], [fold(info.name) for info, _ in found], only, model)
            hidden |= index.repeats([info for info, _ in found])
            if len(found) - len(hidden) >= k or len(found) < asked:
                break
            asked *= 4
        ranked += [(info, score) for info, score in found if fold(info.name) not in hidden]
    return sorted(ranked, key=lambda entry: -entry[1])[:k]


def page(
    indexes: Sequence[Index], model: str, only: Filter, offset: int, limit: int
) -> tuple[int, list[MaterialInfo]]:
    """How many materials pass the filter, and a run of them in order of name."""
    homes = _catalogued(indexes, only)
    listed = sorted(homes)
    # Of the user's names, which may be very many, only those that can fall on the page are read.
    skipped = max(0, offset - len(listed))
    owned, mine = indexes[0].folded_names(only, skipped, offset + limit - skipped)
    total = owned + len(listed)
    if offset >= total:
        return total, []
    earlier = bisect_left(listed, mine[0]) if skipped else 0
    wanted = sorted(mine + listed[earlier:])[offset - skipped - earlier :][:limit]
    return total, _described({name: homes.get(name, indexes[0]) for name in wanted}, model)


def catalogue_entries(indexes: Sequence[Index], model: str, only: Filter) -> list[MaterialInfo]:
    """All that pass the filter and that the user has no copy of, by name."""
    return _described(dict(sorted(_catalogued(indexes, only).items())), model)


def _catalogued(indexes: Sequence[Index], only: Filter) -> dict[str, Index]:
    homes: dict[str, Index] = {}
    for place, index in enumerate(indexes[1:], 1):
        names = index.folded_names(only)[1]
        homes |= dict.fromkeys(set(names) - _hidden(indexes[:place], names, only), index)
    return homes


def _hidden(earlier: Sequence[Index], names: list[str], only: Filter, model: str | None = None) -> set[str]:
    return {name for index in earlier for name in index.replaces(names, only, model)}


def _described(homes: Mapping[str, Index], model: str) -> list[MaterialInfo]:
    found: dict[str, MaterialInfo] = {}
    for index in set(homes.values()):
        found |= index.named([name for name, home in homes.items() if home is index], model)
    return [found[name] for name in homes if name in found]  # an index run may have removed one
