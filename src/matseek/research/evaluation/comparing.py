"""Score a model beside the shipped one, on a user's own materials."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from matseek.encoder import Encoder
from matseek.encoder.trained import SHIPPED_MODEL
from matseek.folders import cache_folder
from matseek.progress import Progress
from matseek.research.evaluation.bench import Change
from matseek.research.evaluation.made_up import make_up_bench
from matseek.research.evaluation.running import run_bench
from matseek.research.evaluation.scoring import Score
from matseek.research.outputs import read_record
from matseek.research.sources import SourceMaterial, SourcePhoto


def compare_models(
    materials: Sequence[SourceMaterial],
    model: Path | None,
    *,
    photos: Sequence[SourcePhoto] = (),
    work: Path | None = None,
    change: Change | None = None,
    progress: Progress,
) -> list[dict[str, Score]]:
    """For each set of queries, the score of "yours", if `model` is a trained one, and of "shipped"."""
    folder = Encoder(model).model.head.parent
    models = {"shipped": model} if folder == SHIPPED_MODEL else {"yours": model, "shipped": SHIPPED_MODEL}
    trained_on = set(read_record(folder).get("trained_on", ())) if "yours" in models else set()
    work = work or cache_folder() / "evaluation"
    with tempfile.TemporaryDirectory() as scratch:
        bench = make_up_bench(materials, trained_on, photos, Path(scratch), progress)
        runs = [
            # Models of other vectors get an index each, or every run would embed all the materials twice.
            run_bench(
                bench, work=work / Encoder(each).fingerprint, model=each, change=change, progress=progress
            )
            for each in models.values()
        ]
        return [dict(zip(models, scores, strict=True)) for scores in zip(*runs, strict=True)]


def verdict(yours: Score, shipped: Score) -> str:
    """A lead counts where its paired 95% interval leaves out zero."""
    metric, title = ("top1", "top-1") if yours.top1 is not None else ("same_class", "class")
    low, high = yours.lead(shipped, metric) or (0, 0)
    finding = "better than" if low > 0 else "worse than" if high < 0 else "not clearly different from"
    lead = getattr(yours, metric) - getattr(shipped, metric)
    return (
        f"{yours.name.capitalize()}: yours is {finding} the shipped model, "
        f"at {lead:+.1f} points of {title} (95% interval {low:+.1f} to {high:+.1f})."
    )
