"""Put methods through the benchmark's sets and galleries, once each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import torch
from pydantic import TypeAdapter

from matseek.encoder import Encoder
from matseek.encoder.trained import FACTS_FILE
from matseek.errors import MatseekError
from matseek.materials.scanning import scan
from matseek.photos.query import read_region
from matseek.progress import Progress
from matseek.research.datasets.pairs import Picture
from matseek.research.datasets.synthetic import sphere_picture
from matseek.research.evaluation.bench import Bench, Entry, Query, QuerySet
from matseek.research.evaluation.galleries import Gallery, narrow
from matseek.research.evaluation.running import run_bench
from matseek.research.evaluation.scoring import TOP, Answer, Score, score_set
from matseek.research.settings import digest
from matseek.research.sources import SourceMaterial

# Queries, spheres and the spheres' entries in; a score for each query and sphere out.
Scorer = Callable[[Iterator[Picture], Iterator[Picture], list[Entry]], torch.Tensor]
Item = TypeVar("Item")
_SCORE = TypeAdapter(Score)


@dataclass(frozen=True)
class Exam:
    set_name: str
    gallery: Gallery | None = None

    def __str__(self) -> str:
        return f"{self.set_name} / {self.gallery or 'all'}"


class Examiner:
    def __init__(self, bench: Bench, work: Path, progress: Progress) -> None:
        self._bench, self._progress = bench, progress
        self._sets = {query_set.name: query_set for query_set in bench.sets}
        self._scores, self._spheres = work / "scores", work / "spheres"
        self._scores.mkdir(exist_ok=True)
        self._spheres.mkdir(exist_ok=True)
        self._query, self._stamp = cache(_query_picture), cache(_stamp)

    def score(self, exam: Exam, method: object, scorer: Scorer) -> Score:
        """`method` says all that decides the scorer's answers."""

        def sit() -> Score:
            entries, query_set = self.narrowed(exam)
            entries = entries + query_set.own_entries
            queries = map(self._query, self._counted(query_set.queries, f"Queries of {exam}"))
            scores = scorer(queries, map(self._sphere, self._counted(entries, f"Spheres of {exam}")), entries)
            rankings = scores.topk(min(TOP, len(entries))).indices.tolist()
            answers = [Answer([entries[place] for place in ranking]) for ranking in rankings]
            return score_set(query_set, answers, set(entries), entries)

        return self._once(exam, method, sit)

    def score_product(self, exam: Exam, model: Path | None, index: Path | None) -> Score:
        """As `matseek evaluate` does, through a library."""

        def sit() -> Score:
            one = replace(self._bench, sets=[self._sets[exam.set_name]])
            (score,) = run_bench(one, work=index, model=model, gallery=exam.gallery, progress=self._progress)
            return score

        # Not the fingerprint, which a tuned model shares with the shipped one.
        facts = Encoder(model).model.head.with_name(FACTS_FILE).read_text(encoding="utf-8")
        return self._once(exam, facts, sit)

    def narrowed(self, exam: Exam) -> tuple[list[Entry], QuerySet]:
        if exam.set_name not in self._sets:
            raise MatseekError(
                f"The paper's tables need a set named {exam.set_name}, which the benchmark lacks."
            )
        entries, query_set = narrow(self._bench.entries, self._sets[exam.set_name], exam.gallery)
        if not query_set.queries:
            raise MatseekError(f"No query of the set {exam.set_name} asks for a material of {exam.gallery}.")
        return entries, query_set

    def _once(self, exam: Exam, method: object, sit: Callable[[], Score]) -> Score:
        entries, query_set = self.narrowed(exam)
        materials = [
            (each.id, each.material_class, each.category, self._stamp(each.path))
            for each in entries + query_set.own_entries
        ]
        queries = [
            (
                each.material,
                each.material_class,
                self._stamp(each.image),
                each.mask and self._stamp(each.mask),
            )
            for each in query_set.queries
        ]
        path = self._scores / f"{digest([method, exam.set_name, materials, queries])}.json"
        if not path.exists():
            _write(path, _SCORE.dump_json(sit()))
        return _SCORE.validate_json(path.read_bytes())

    def _sphere(self, entry: Entry) -> Picture:
        image = self._spheres / f"{digest([entry.id, self._stamp(entry.path)])}.png"
        mask = image.with_suffix(".mask.png")
        if not image.exists():
            if len(sets := scan(entry.path).sets) != 1:
                raise MatseekError(f"{entry.path} holds {len(sets)} texture sets, not one.")
            sphere = sphere_picture(SourceMaterial(entry.path, sets[0]))
            _write(mask, sphere.mask)
            _write(image, sphere.image)
        return Picture(image.read_bytes(), mask.read_bytes())

    def _counted(self, items: Sequence[Item], stage: str) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            yield item
            self._progress(stage, done, len(items))


def _query_picture(query: Query) -> Picture:
    return Picture.of_region(read_region(query.image, mask=query.mask))


def _stamp(path: Path) -> str:
    """Changes when the file does, or one in the folder."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return digest([(file.name, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files])


def _write(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)
