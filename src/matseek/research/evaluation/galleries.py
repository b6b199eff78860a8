"""Rank a part of the materials only, as the MaRI paper does."""

import hashlib
import re
from dataclasses import dataclass, replace

from matseek.errors import MatseekError
from matseek.research.evaluation.bench import Entry, QuerySet


@dataclass(frozen=True)
class Gallery:
    split: str
    size: int | None = None

    def __str__(self) -> str:
        return f"{self.split}:{self.size}" if self.size else self.split


def parse_gallery(text: str) -> Gallery:
    if not (found := re.fullmatch(r"([^:]+)(?::([1-9][0-9]{0,8}))?", text.strip().lower())):
        raise MatseekError(f"A gallery is a split, with or without a size, such as unseen:200, not {text!r}.")
    return Gallery(found[1], int(found[2]) if found[2] else None)


def narrow(
    entries: list[Entry], query_set: QuerySet, gallery: Gallery | None
) -> tuple[list[Entry], QuerySet]:
    """The gallery's materials, and the set less the queries whose right answer is not among them.

    Materials that the set asks for come first, so as to keep its queries; then the hash of the id decides.
    """
    if gallery is None:
        return entries, query_set
    asked = {query.material for query in query_set.queries}
    chosen = sorted(
        (entry for entry in entries if entry.split == gallery.split),
        key=lambda entry: (entry.id not in asked, hashlib.sha256(entry.id.encode()).digest()),
    )[: gallery.size]
    if not chosen:
        raise MatseekError(f"No material in materials.csv has the split {gallery.split}.")
    present = {None, *(entry.id for entry in chosen + query_set.own_entries)}
    return chosen, replace(
        query_set, queries=[each for each in query_set.queries if each.material in present]
    )
