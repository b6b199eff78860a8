"""The user's index and the catalogue as one. A copy that the user owns replaces its catalogue entry."""

from bisect import bisect_left

from matseek.index.filtering import Filter
from matseek.index.names import fold
from matseek.index.ranking import Query
from matseek.index.reader import Index
from matseek.index.results import MaterialInfo

Ranked = list[tuple[MaterialInfo, float]]


def rank(own: Index, catalogue: Index | None, query: Query, model: str, k: int, only: Filter) -> Ranked:
    """The best `k` that pass the filter, best first."""
    ranked = own.nearest(query, model, k, only)
    asked = k
    while catalogue:
        listed = catalogue.nearest(query, model, asked, only)
        owned = own.among([fold(info.name) for info, _ in listed], model)
        if len(listed) - len(owned) >= k or len(listed) < asked:
            ranked += [(info, score) for info, score in listed if fold(info.name) not in owned]
            break
        asked *= 4
    return sorted(ranked, key=lambda entry: -entry[1])[:k]


def page(
    own: Index, catalogue: Index | None, model: str, only: Filter, offset: int, limit: int
) -> tuple[int, list[MaterialInfo]]:
    """How many materials pass the filter, and a run of them in order of name."""
    listed = catalogue.folded_names(only)[1] if catalogue else []
    owned = own.among(listed)
    listed = [name for name in listed if name not in owned]
    # Of the user's names, which may be very many, only those that can fall on the page are read.
    skipped = max(0, offset - len(listed))
    count, mine = own.folded_names(only, skipped, offset + limit - skipped)
    total = count + len(listed)
    if offset >= total:
        return total, []
    earlier = bisect_left(listed, mine[0]) if skipped else 0
    wanted = sorted(mine + listed[earlier:])[offset - skipped - earlier :][:limit]
    found = (catalogue.named(wanted, model) if catalogue else {}) | own.named(wanted, model)
    return total, [found[name] for name in wanted if name in found]  # an index run may have removed one
