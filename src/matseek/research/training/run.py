"""One training run, from sources to a model folder."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

from matseek.encoder.trained import MODEL_FORMAT, write_model
from matseek.errors import MatseekError
from matseek.progress import Progress
from matseek.research.settings import digest
from matseek.research.training import linear_parts
from matseek.research.training.calibration import calibrate, fit_rivals
from matseek.research.training.classes import fit_classifiers, fit_phrases
from matseek.research.training.contrastive import fit_likeness
from matseek.research.training.distributed import on_leader
from matseek.research.training.examples import Examples, Lessons, load_examples, load_lessons
from matseek.research.training.export import export_head
from matseek.research.training.head import DIMENSIONS, Head
from matseek.research.training.settings import Settings
from matseek.research.training.shards import plan_shards, write_shards
from matseek.research.training.sources import CLASSES, Sources
from matseek.research.training.subjects import is_held_out
from matseek.research.training.teacher import phrase_vectors
from matseek.research.training.trials import run_trials
from matseek.research.training.validation import Validation, validate

RECORD_FILE = "training.json"
_DECIDING_SHARDS = {"seed", "material_queries", "other_queries", "validation_share", "teacher"}
_DECIDING_LIKENESS = {
    *("material_passes", "careless_passes", "variant_passes", "invented_passes", "photo_passes"),
    *("validation_sources", "steps", "batch", "learning_rate", "weight_decay", "hidden"),
    *("input_dropout", "dropout", "temperature"),
}


def train(
    sources: Sources, settings: Settings, *, work: Path, out: Path, device: str, progress: Progress
) -> Validation:
    """Write a model to `out`. Whatever `work` holds of a run with these sources and settings is reused."""
    _check_split(sources, settings)
    folder, fitting = shard_folder(work, sources, settings), fit_folder(work, sources, settings)
    on_leader(partial(write_shards, folder, sources, settings, device, progress))
    fitting.mkdir(exist_ok=True)
    shards = plan_shards(sources, settings)
    examples = load_examples(folder, shards, sources, settings)

    torch.manual_seed(settings.seed)
    head = Head(settings)
    linear_parts.fit_standardisation(head, examples)
    fit_likeness(
        head, examples, settings, device=device, checkpoint=fitting / "checkpoint.pt", progress=progress
    )

    def finish() -> Validation:
        lessons, phrases = (
            load_lessons(folder, shards, sources, settings),
            phrase_vectors(settings.teacher, folder),
        )
        confidence = fit_the_rest(head, examples, lessons, phrases, settings)
        result = validate(run_trials(head, examples, lessons, phrases), midpoint=confidence[1])
        torch.save(head.state_dict(), fitting / "head.pt")
        write_model(out, export_head(head), dimensions=DIMENSIONS, classes=CLASSES, confidence=confidence)
        kinds = ("materials", "meshes", "lights", "photos", "pictures")
        record = {
            "settings": settings.model_dump(),
            "sources": {kind: len(getattr(sources, kind)) for kind in kinds} | {"digest": sources.digest()},
            "device": device,
            "validation": asdict(result),
        }
        (out / RECORD_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        return result

    return on_leader(finish)


def fit_the_rest(
    head: Head, examples: Examples, lessons: Lessons, phrases: torch.Tensor, settings: Settings
) -> tuple[float, float]:
    """Each part builds on those before it. Gives the slope and midpoint of confidence."""
    torch.manual_seed(settings.seed)
    linear_parts.fit_look(head, examples, settings)
    linear_parts.fit_discriminant(head, examples, settings)
    linear_parts.fit_packing(head, examples)
    linear_parts.fit_color_blindness(head, examples)
    fit_classifiers(head, examples, lessons, settings)
    fit_phrases(head, lessons, phrases, settings)
    fit_rivals(head, examples, settings)
    return calibrate(head, run_trials(head, examples, lessons, phrases))


def shard_folder(work: Path, sources: Sources, settings: Settings) -> Path:
    """Named by all that decides a shard's content, so that runs never take each other's."""
    deciding = (sources.digest(), MODEL_FORMAT, settings.model_dump(include=_DECIDING_SHARDS))
    return work / f"features-{digest(deciding)}"


def fit_folder(work: Path, sources: Sources, settings: Settings) -> Path:
    """Holds the checkpoint, and the trained head in float32."""
    deciding = settings.model_dump(include=_DECIDING_LIKENESS)
    return shard_folder(work, sources, settings) / f"fit-{digest(deciding)}"


def _check_split(sources: Sources, settings: Settings) -> None:
    if len({is_held_out(material, settings) for material in sources.materials}) < 2:
        raise MatseekError(
            f"A validation_share of {settings.validation_share} leaves none of the {len(sources.materials)} "
            "materials for validation, or none for training: change it, or add materials."
        )
    if all(is_held_out(photo, settings) for photo in sources.photos):
        raise MatseekError(
            "The validation_share and validation_sources leave no photo to train on. Add some, or lower them."
        )
