"""Every run of the paper, most important first. An interrupted study still writes what it has."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from matseek.errors import MatseekError
from matseek.research.datasets.folder import Dataset
from matseek.research.evaluation.bench import Bench
from matseek.research.evaluation.galleries import Gallery
from matseek.research.evaluation.scoring import Score
from matseek.research.networks.zero_shot import PictureReader, ZeroShot
from matseek.research.outputs import sole_use
from matseek.research.paper import published
from matseek.research.paper.exams import Exam, Examiner
from matseek.research.paper.methods import Frozen, tower_scorer
from matseek.research.paper.plots import write_plots
from matseek.research.paper.preset import Inputs, make_pairs
from matseek.research.paper.results import Results
from matseek.research.paper.settings import Recipe, Settings, StudySettings
from matseek.research.paper.tables import markdown
from matseek.research.paper.training import Trainer

Run = tuple[str, list[Exam], Callable[[Exam], Score]]


def run_study(
    bench: Bench,
    inputs: Inputs,
    settings: Settings,
    trainer: Trainer,
    *,
    model: Path | None = None,
    index: Path | None = None,
) -> Results:
    """Write results.md, results.json and plots to the trainer's folder. `model` is for matseek's row."""
    work = trainer.work
    _check_split(bench, inputs)
    with sole_use(work):
        examiner, results = Examiner(bench, work, trainer.progress), _plan(bench, settings.study)
        for exam in _all_exams(results):
            examiner.narrowed(exam)  # so that a benchmark that will not do is refused before any training
        synthetic, real = make_pairs(inputs, settings, trainer)
        results.pairs = {"synthetic": synthetic.pairs, "real": real.pairs if real else 0}
        recipe = _best_rate(settings, trainer, synthetic, results)

        def runs() -> Iterator[Run]:
            for name, exams, changed, first, second in _recipes(
                recipe, settings.study, results, synthetic, real
            ):
                trained = trainer.train(changed, first, second)
                yield (
                    name,
                    exams,
                    partial(examiner.score, method=trained.digest, scorer=tower_scorer(trained)),
                )
            yield from _baselines(settings.study, trainer, examiner, results)
            yield (
                published.PRODUCT,
                _all_exams(results),
                partial(examiner.score_product, model=model, index=index),
            )

        try:
            for name, exams, sit in runs():
                results.scores[name] = {exam: sit(exam) for exam in exams}
        finally:
            if results.scores:
                (work / "results.md").write_text(markdown(results), encoding="utf-8")
                (work / "results.json").write_text(_as_json(results, settings), encoding="utf-8")
                write_plots(results, work)
    return results


def _check_split(bench: Bench, inputs: Inputs) -> None:
    kept_back = [entry.path.resolve() for entry in bench.entries if entry.split != "train"]
    root = inputs.sources.material_root.resolve()
    used = {
        folder
        for each in inputs.sources.materials
        for folder in (root / each.texture_set.maps["color"].path).parents
    }
    if leaked := used.intersection(kept_back):
        raise MatseekError(
            f"{min(leaked)} is not a `train` material of the benchmark, and would be trained on."
        )


def _plan(bench: Bench, study: StudySettings) -> Results:
    classes = {entry.material_class for entry in bench.entries} - {None}
    answerable = [
        each
        for each in bench.sets
        if any(query.material or query.material_class in classes for query in each.queries)
    ]
    sizes = [(None, study.unseen_gallery), *([(study.small_gallery,) * 2] if study.small_gallery else [])]
    clip = "SigLIP" if "siglip" in study.clip.lower() else "CLIP"
    return Results(
        galleries=[
            (Exam("trained", Gallery("train", trained)), Exam("unseen", Gallery("unseen", unseen)))
            for trained, unseen in sizes
        ],
        whole=[Exam(each.name) for each in answerable],
        labels={name: f"{name}, approximated with {clip}" for name in (published.TREE, published.MAPA)}
        | {published.CLIP: "SigLIP in CLIP's place" if clip == "SigLIP" else clip},
    )


def _best_rate(settings: Settings, trainer: Trainer, synthetic: Dataset, results: Results) -> Recipe:
    """The paper's rate suits its thousands of steps; a shorter run may need another."""
    if not settings.recipe.synthetic_steps:
        raise MatseekError("The paper's ablations need synthetic_steps of 1 or more.")
    for rate in sorted({settings.recipe.learning_rate, *settings.study.learning_rates}):
        results.rates[rate] = trainer.train(settings.recipe.but(learning_rate=rate), synthetic, None).fits[
            "synthetic"
        ]
    return settings.recipe.but(
        learning_rate=max(results.rates, key=lambda rate: results.rates[rate].reciprocal_rank or 0)
    )


def _recipes(
    recipe: Recipe, study: StudySettings, results: Results, synthetic: Dataset, real: Dataset | None
) -> Iterator[tuple[str, list[Exam], Recipe, Dataset | None, Dataset | None]]:
    every, few = _all_exams(results), _few_exams(results)
    yield published.MARI, every, recipe, synthetic, real
    yield published.DINO, every, recipe.but(tuned="last_block"), None, None
    yield published.SYNTHETIC, every, recipe, synthetic, None
    yield published.REAL, every, recipe.but(real_steps=recipe.synthetic_steps + recipe.real_steps), None, real
    yield published.SHARED, every, recipe.but(encoders=1), synthetic, real
    yield published.TRIPLET, every, recipe.but(loss="triplet"), synthetic, real
    yield published.HALF, every, recipe.but(data_share=recipe.data_share / 2), synthetic, real
    yield published.QUARTER, every, recipe.but(data_share=recipe.data_share / 4), synthetic, real

    if small := study.small_recipe:
        recipe, real = recipe.but(**small.model_dump(), int8=False, validation_share=0, checks=2), None
    exams = few if small else every
    yield published.LAST_INFONCE, exams, recipe, synthetic, real
    yield published.LAST_TRIPLET, exams, recipe.but(loss="triplet"), synthetic, real
    whole = recipe.but(tuned="all", learning_rate=study.all_parameters_rate)
    yield published.ALL_INFONCE, exams, whole, synthetic, real
    yield published.ALL_TRIPLET, exams, whole.but(loss="triplet"), synthetic, real


def _baselines(study: StudySettings, trainer: Trainer, examiner: Examiner, results: Results) -> Iterator[Run]:
    exams = _few_exams(results) if study.small_gallery else _all_exams(results)
    clip, vit = Frozen(ZeroShot, study.clip, trainer), Frozen(PictureReader, study.vit, trainer)
    for name, model, scorer in (
        (published.CLIP, study.clip, clip.nearest),
        (published.MAPA, study.clip, clip.walker(1)),
        (published.TREE, study.clip, clip.walker(2)),
        (published.VIT, study.vit, vit.nearest),
    ):
        yield name, exams, partial(examiner.score, method=[name, model], scorer=scorer)


def _all_exams(results: Results) -> list[Exam]:
    return [*(exam for pair in results.galleries for exam in pair), *results.whole]


def _few_exams(results: Results) -> list[Exam]:
    return list(results.galleries[-1])


def _as_json(results: Results, settings: Settings) -> str:
    def figures(score: Score) -> dict[str, object]:
        shares = {
            metric: {"share": getattr(score, metric), "interval": score.interval(metric)}
            for metric in score.outcomes
        }
        return {"queries": score.queries, "materials": score.materials, **shares}

    scores = {
        results.label(method): {str(exam): figures(score) for exam, score in exams.items()}
        for method, exams in results.scores.items()
    }
    return json.dumps({"settings": settings.model_dump(), "pairs": results.pairs, "scores": scores}, indent=1)
