"""One training run, from sources to a model folder."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch

from matseek.encoder.trained import MODEL_FORMAT, write_model
from matseek.errors import MatseekError
from matseek.training.contrastive import fit_likeness
from matseek.training.examples import load_examples
from matseek.training.export import export_head
from matseek.training.head import DIMENSIONS, Head
from matseek.training.linear_parts import fit_classifier, fit_look, fit_render_or_photo, fit_standardisation
from matseek.training.settings import Settings
from matseek.training.shards import plan_shards, write_shards
from matseek.training.sources import CLASSES, Sources
from matseek.training.subjects import is_held_out
from matseek.training.validation import Validation, validate

RECORD_FILE = "training.json"


def train(
    sources: Sources,
    settings: Settings,
    *,
    work: Path,
    out: Path,
    device: str,
    progress: Callable[[str, int, int], None],
) -> Validation:
    """Write a model to `out`. Whatever `work` holds of a run with these sources and settings is reused."""
    if len({is_held_out(material, settings) for material in sources.materials}) < 2:
        raise MatseekError(
            f"A validation_share of {settings.validation_share} leaves none of the {len(sources.materials)} "
            "materials for validation, or none for training: change it, or add materials."
        )
    if all(photo.source in settings.validation_sources for photo in sources.photos):
        raise MatseekError("Every photo is from one of the validation_sources, so none is left to train on.")
    shards = shard_folder(work, sources, settings)
    write_shards(shards, sources, settings, device, progress)
    examples = load_examples(shards, plan_shards(sources, settings), sources, settings)

    fitting = fit_folder(work, sources, settings)
    fitting.mkdir(exist_ok=True)
    torch.manual_seed(settings.seed)
    head = Head(settings)
    fit_standardisation(head, examples)
    fit_look(head, examples, settings)
    fit_classifier(head, examples, settings)
    fit_render_or_photo(head, examples, settings)
    fit_likeness(
        head, examples, settings, device=device, checkpoint=fitting / "checkpoint.pt", progress=progress
    )
    torch.save(head.state_dict(), fitting / "head.pt")

    result = validate(head, examples)
    confidence = (result.confidence_slope, result.confidence_midpoint)
    write_model(out, export_head(head), dimensions=DIMENSIONS, classes=CLASSES, confidence=confidence)
    counts = {kind: len(getattr(sources, kind)) for kind in ("materials", "meshes", "lights", "photos")}
    record = {
        "settings": asdict(settings),
        "sources": counts | {"digest": sources.digest()},
        "device": device,
        "validation": asdict(result),
    }
    (out / RECORD_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    return result


def shard_folder(work: Path, sources: Sources, settings: Settings) -> Path:
    """Named by all that decides a shard's content, so that runs never take each other's."""
    deciding = (settings.seed, settings.material_queries, settings.other_queries, settings.validation_share)
    return work / f"features-{_digest((sources.digest(), MODEL_FORMAT, *deciding))}"


def fit_folder(work: Path, sources: Sources, settings: Settings) -> Path:
    """Holds the checkpoint, and the trained head in float32."""
    return shard_folder(work, sources, settings) / f"fit-{_digest(settings)}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]
