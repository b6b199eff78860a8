"""A benchmark run through `Library.add` and `Library.search`, as users call them."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from matseek.errors import MatseekError
from matseek.evaluation.bench import Bench, Entry, QuerySet
from matseek.evaluation.galleries import Gallery, narrow
from matseek.evaluation.scoring import TOP, Answer, Score, score_set
from matseek.folders import cache_folder
from matseek.library import Library
from matseek.verdict import has_good_match

Progress = Callable[[str, int, int], None]


def run_bench(
    bench: Bench,
    *,
    work: Path | None = None,
    model: Path | None = None,
    gallery: Gallery | None = None,
    progress: Progress | None = None,
) -> Iterator[Score]:
    """Each set's score. The index of the shared materials stays under `work` for the next run."""
    narrowed = [narrow(bench.entries, query_set, gallery) for query_set in bench.sets]
    roots = _roots(bench.entries)
    work = work or cache_folder() / "evaluation"
    index = work / hashlib.sha256(b"\0".join(map(os.fsencode, roots))).hexdigest()[:16]
    shared = Library(index, model=model)
    shared.add(*roots, prune=True, progress=progress)
    for entries, query_set in narrowed:
        if not query_set.own_entries:
            yield _run_set(shared, query_set, entries, progress)
            continue
        # A copy, so that no other set meets this one's materials, however the run ends.
        with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as copy:
            shutil.copytree(index, copy, dirs_exist_ok=True)
            extended = Library(copy, model=model)
            extended.add(*_roots(query_set.own_entries), progress=progress)
            yield _run_set(extended, query_set, entries + query_set.own_entries, progress)


def _roots(entries: list[Entry]) -> list[Path]:
    return sorted({entry.folder.parent for entry in entries})


def _run_set(library: Library, query_set: QuerySet, listed: list[Entry], progress: Progress | None) -> Score:
    entry_of = _identify(library, listed)
    ranked = {entry for entry in entry_of.values() if entry}
    if not ranked:
        raise MatseekError("None of the folders in materials.csv gave a material.")
    # The first is nearly always deep enough to hold five materials of the gallery, and the second always.
    deepest = TOP + sum(entry is None for entry in entry_of.values())
    depths = (min(deepest, 8 * TOP * len(entry_of) // len(ranked)), deepest)
    answers = []
    for done, query in enumerate(query_set.queries, 1):
        for depth in depths:
            found = library.search(query.image, mask=query.mask, k=depth)
            matches = [match for match in found if entry_of[match.name]]
            if len(matches) >= TOP or depth == deepest:
                break
        ranking = [entry for match in matches if (entry := entry_of[match.name])]
        answers.append(Answer(ranking, has_good_match(matches)))
        if progress:
            progress(f"Scoring {query_set.name}", done, len(query_set.queries))
    return score_set(query_set, answers, ranked, listed)


def _identify(library: Library, listed: list[Entry]) -> dict[str, Entry | None]:
    """The entry behind each name in the library, told by its folder, so that names count for nothing."""
    by_folder = {entry.folder.resolve(): entry for entry in listed}
    entry_of = {}
    for material in library.materials():
        folder = material.maps["color"].parent.resolve()
        holders = (folder, *folder.parents)
        entry_of[material.name] = next((by_folder[path] for path in holders if path in by_folder), None)
    return entry_of
