"""A benchmark run through `Library.add` and `Library.search`, as users call them."""

import hashlib
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from matseek.errors import MatseekError
from matseek.folders import cache_folder
from matseek.library import Library
from matseek.progress import Progress
from matseek.research.evaluation.bench import Bench, Change, Entry, QuerySet, roots_of
from matseek.research.evaluation.changes import changed
from matseek.research.evaluation.galleries import Gallery, narrow
from matseek.research.evaluation.scoring import TOP, Answer, Score, score_set
from matseek.research.sources import family_of


def run_bench(
    bench: Bench,
    *,
    work: Path | None = None,
    model: Path | None = None,
    gallery: Gallery | None = None,
    change: Change | None = None,
    progress: Progress | None = None,
) -> Iterator[Score]:
    """Each set's score. The index of the shared materials stays under `work` for the next run."""
    narrowed = [narrow(bench.entries, query_set, gallery) for query_set in bench.sets]
    work = work or cache_folder() / "evaluation"
    index = work / hashlib.sha256(b"\0".join(map(os.fsencode, bench.roots))).hexdigest()[:16]
    shared = Library(index, model=model)
    shared.add(*bench.roots, prune=True, progress=progress)
    for entries, query_set in narrowed:
        if not query_set.own_entries:
            yield _run_set(shared, query_set, entries, change, progress)
            continue
        # A copy, so that no other set meets this one's materials, however the run ends.
        with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as copy:
            shutil.copytree(index, copy, dirs_exist_ok=True)
            extended = Library(copy, model=model)
            extended.add(*roots_of(query_set.own_entries), progress=progress)
            yield _run_set(extended, query_set, entries + query_set.own_entries, change, progress)


def _run_set(
    library: Library,
    query_set: QuerySet,
    listed: list[Entry],
    change: Change | None,
    progress: Progress | None,
) -> Score:
    entry_of = _identify(library, listed)
    ranked = {entry for entry in entry_of.values() if entry}
    if not ranked:
        raise MatseekError("None of the folders in materials.csv gave a material.")
    relatives = Counter(family_of(entry.id) for entry in ranked)
    outside_gallery = sum(entry is None for entry in entry_of.values())
    answers = []
    for done, query in enumerate(query_set.queries, 1):
        family = family_of(query.material) if query.material else None
        wanted = max(TOP, relatives[family or ""] + 1)
        photo, mask = changed(query, change) if change else (query.image, query.mask)
        # The first depth nearly always holds enough materials of the gallery, and the second always.
        deepest = wanted + outside_gallery
        for depth in (min(deepest, 8 * wanted * len(entry_of) // len(ranked)), deepest):
            found = library.search(photo, mask=mask, k=depth)
            matches = [(entry, match.confidence) for match in found if (entry := entry_of[match.name])]
            if len(matches) >= wanted or depth == deepest:
                break
        # A match's confidence does not depend on the other materials, so to skip is to remove.
        others = [sure for entry, sure in matches if family and family_of(entry.id) != family]
        answers.append(Answer([entry for entry, _ in matches], matches[0][1], *others[:1]))
        if progress:
            progress(f"Scoring {query_set.name}", done, len(query_set.queries))
    return score_set(query_set, answers, ranked, listed)


def _identify(library: Library, listed: list[Entry]) -> dict[str, Entry | None]:
    """The entry behind each name in the library, told by its path, so that names count for nothing."""
    by_path = {_real(entry.path): entry for entry in listed}
    entry_of = {}
    for material in library.materials():
        color = _real(material.maps["color"])
        entry_of[material.name] = next(
            (by_path[path] for path in (color, *color.parents) if path in by_path), None
        )
    return entry_of


def _real(path: Path) -> Path:
    """A map that links elsewhere still belongs to the folder that it is in."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
