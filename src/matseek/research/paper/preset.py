"""The paper's method, from source files to trained towers."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from matseek.research.datasets.folder import Dataset
from matseek.research.datasets.real import build_real
from matseek.research.datasets.sources import Folder, SyntheticSources
from matseek.research.datasets.synthetic import build_synthetic
from matseek.research.networks.distributed import on_leader
from matseek.research.outputs import sole_use
from matseek.research.paper.export import export
from matseek.research.paper.settings import Settings
from matseek.research.paper.training import Trainer


@dataclass(frozen=True)
class Inputs:
    sources: SyntheticSources
    photos: Folder | None = None
    blender_python: Path | None = None


def make_pairs(inputs: Inputs, settings: Settings, trainer: Trainer) -> tuple[Dataset, Dataset | None]:
    """`matseek dataset` may have made them already, in the work folder's `synthetic` and `real`."""
    work, progress = trainer.work, trainer.progress
    synthetic = build_synthetic(
        inputs.sources,
        settings.synthetic,
        work / "synthetic",
        blender_python=inputs.blender_python,
        progress=progress,
    )
    if not inputs.photos:
        return synthetic, None
    return synthetic, build_real(
        inputs.photos, settings.real, work / "real", device=trainer.device, progress=progress
    )


def train_preset(inputs: Inputs, settings: Settings, trainer: Trainer, out: Path) -> list[Dataset]:
    """Write the model to `out`. Whatever the trainer's folder holds of this run is reused.

    Under torchrun, every process trains, and the leader does all the rest.
    """
    with ExitStack() as held:
        on_leader(lambda: held.enter_context(sole_use(trainer.work)))
        synthetic, real = on_leader(lambda: make_pairs(inputs, settings, trainer))
        trained = trainer.train(settings.recipe, synthetic, real)
        examples = trainer.examples(synthetic, settings.recipe)
        on_leader(lambda: export(trained, examples, out))
    return [dataset for dataset in (synthetic, real) if dataset]
