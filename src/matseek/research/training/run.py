"""One training run, from sources to a model folder."""

import shutil
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

from matseek.encoder.trained import (
    MODEL_FORMAT,
    SHIPPED_MODEL,
    read_model,
    write_model,
)
from matseek.errors import MatseekError
from matseek.progress import Progress
from matseek.research.networks.distributed import on_leader
from matseek.research.outputs import write_record
from matseek.research.settings import digest
from matseek.research.sources import CLASSES, UNLABELLED, Sources
from matseek.research.training import linear_parts
from matseek.research.training.calibration import calibrate, fit_rivals
from matseek.research.training.classes import fit_classifiers, fit_phrases
from matseek.research.training.contrastive import fit_likeness
from matseek.research.training.examples import Examples, Lessons, load_examples, load_lessons
from matseek.research.training.export import export_head, import_head
from matseek.research.training.head import DIMENSIONS, Head
from matseek.research.training.settings import Settings
from matseek.research.training.shards import Shard, core_seconds, plan_shards, write_shards
from matseek.research.training.subjects import is_held_out
from matseek.research.training.teacher import phrase_vectors
from matseek.research.training.trials import run_trials
from matseek.research.training.validation import validate
from matseek.words.looks import looks_file

_DECIDING_SHARDS = {"seed", "material_queries", "other_queries", "validation_share", "teacher"}
_DECIDING_LIKENESS = {
    *("material_passes", "careless_passes", "variant_passes", "invented_passes", "photo_passes"),
    *("validation_sources", "steps", "batch", "learning_rate", "weight_decay", "hidden"),
    *("input_dropout", "dropout", "temperature"),
}
_SECONDS_A_TRAINED_PAIR = 0.0007


class Run:
    """Whatever `work` holds of a run with these sources and settings is reused.

    With `tuning`, the shipped head is the start, and only the layers that read a photo's likeness learn.
    Material vectors stay as they were, and with them the classes, the words and the catalogue.
    """

    def __init__(self, sources: Sources, settings: Settings, work: Path, *, tuning: bool) -> None:
        self._sources, self._settings = sources, settings
        self._base = read_model(SHIPPED_MODEL) if tuning else None
        self._trained_on = [each for each in sources.materials if not is_held_out(each, settings)]
        self._check()
        self._shards = [each for each in plan_shards(sources, settings) if not (tuning and each.is_lesson)]
        # Each folder is named by all that decides its content, so that runs never take each other's.
        deciding = (sources.digest(), MODEL_FORMAT, settings.model_dump(include=_DECIDING_SHARDS))
        self._features = work / f"features-{digest(deciding)}"
        fitting = [settings.model_dump(include=_DECIDING_LIKENESS), self._base and self._base.fingerprint]
        self.checkpoint = self._features / f"checkpoint-{digest(fitting)}.pt"

    def core_minutes(self) -> float:
        """Roughly what is left to do, for a laptop's core."""
        pairs = 0 if self.checkpoint.exists() else self._settings.steps * self._settings.batch
        seconds = sum(core_seconds(shard, self._settings) for shard in self._missing())
        return (seconds + pairs * _SECONDS_A_TRAINED_PAIR) / 60

    def train(self, out: Path, device: str, progress: Progress) -> None:
        sources, settings = self._sources, self._settings
        on_leader(lambda: write_shards(self._features, self._missing(), sources, settings, device, progress))
        examples = load_examples(self._features, self._shards, sources, settings)
        torch.manual_seed(settings.seed)
        if self._base:
            head = import_head(self._base, settings)
            head.likeness.requires_grad_(False).region_side.requires_grad_(True)
        else:
            linear_parts.fit_standardisation(head := Head(settings), examples)
        fit_likeness(head, examples, settings, device=device, checkpoint=self.checkpoint, progress=progress)
        on_leader(partial(self._write, head, examples, out, device))

    def _write(self, head: Head, examples: Examples, out: Path, device: str) -> None:
        sources, settings, base = self._sources, self._settings, self._base
        kinds = ("materials", "meshes", "lights", "photos", "pictures")
        record = partial(
            write_record,
            out,
            [each.texture_set.name for each in self._trained_on],
            preset="tune" if base else "full",
            settings=settings.model_dump(),
            sources={kind: len(getattr(sources, kind)) for kind in kinds} | {"digest": sources.digest()},
            device=device,
        )
        if base:
            confidence = base.confidence_slope, base.confidence_midpoint
            record()
            shutil.copy(looks_file(base), out)
        else:
            lessons = load_lessons(self._features, self._shards, sources, settings)
            phrases = phrase_vectors(settings.teacher, self._features)
            confidence = fit_the_rest(head, examples, lessons, phrases, settings)
            record(validation=asdict(validate(run_trials(head, examples, lessons, phrases), confidence[1])))
        graph, vectors_of = export_head(head), base.fingerprint if base else None
        write_model(
            out, graph, dimensions=DIMENSIONS, classes=CLASSES, confidence=confidence, vectors_of=vectors_of
        )

    def _missing(self) -> list[Shard]:
        return [shard for shard in self._shards if not (self._features / shard.file_name).exists()]

    def _check(self) -> None:
        sources, trained = self._sources, len(self._trained_on)
        if trained < 2 or (not self._base and trained == len(sources.materials)):
            raise MatseekError(
                f"A validation_share of {self._settings.validation_share} leaves {trained} of the "
                f"{len(sources.materials)} materials to train on: change it, or add materials."
            )
        if self._base:
            return
        classes = f"The full preset learns these classes: {', '.join(CLASSES)}."
        if bare := [each for each in sources.materials if each.label == UNLABELLED]:
            raise MatseekError(f"{classes} --labels must give one to {bare[0].texture_set.name}.")
        if all(photo.label == UNLABELLED or is_held_out(photo, self._settings) for photo in sources.photos):
            raise MatseekError(
                f"{classes} It needs --photos in folders of those names, besides any left out."
            )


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
