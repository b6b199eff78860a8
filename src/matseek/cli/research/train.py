"""`matseek train`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matseek.cli.options import DeviceOption
from matseek.cli.output import print_line, print_table
from matseek.cli.progress import ProgressBars
from matseek.cli.research.dataset import (
    BlenderOption,
    LabelsOption,
    LightsOption,
    MaterialsOption,
    MeshesOption,
    SettingsOption,
    folder_option,
    report,
)
from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.progress import silent
from matseek.workers.devices import choose_device

if TYPE_CHECKING:
    from matseek.research.datasets.folder import Dataset


class Preset(StrEnum):
    MATSEEK = "matseek"
    MARI = "mari"


def train(
    materials: MaterialsOption,
    meshes: MeshesOption,
    lights: LightsOption,
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write the model.")],
    photos: Annotated[
        Path | None,
        folder_option(
            "Photos of surfaces, in a folder for each class. Optional for mari, which needs no classes."
        ),
    ] = None,
    pictures: Annotated[
        Path | None, folder_option("Pictures of any everyday things, for the teacher of the matseek preset.")
    ] = None,
    preset: Annotated[Preset, typer.Option(help="Our recipe, or the MaRI paper's.")] = Preset.MATSEEK,
    labels: LabelsOption = None,
    settings: SettingsOption = None,
    work: Annotated[
        Path, typer.Option(metavar="DIR", help="Holds features and checkpoints, from which a run resumes.")
    ] = Path("runs"),
    blender_python: BlenderOption = None,
    device: DeviceOption = None,
) -> None:
    """Train a model. The same command carries on after an interruption."""
    with needs_extra("paper" if preset == Preset.MARI else "train"):
        from matseek.research.training.distributed import is_leader, joined, processes

    device = choose_device(device)
    with joined(device), ProgressBars() as bars:
        leads = is_leader()
        progress = bars if leads else silent
        if leads:
            print_line(f"Training on {device}{f', in {processes()} processes' if processes() > 1 else ''}.")
        datasets: list[Dataset] = []
        if preset == Preset.MARI:
            if pictures:
                raise MatseekError("The mari preset has no teacher, so it takes no --pictures.")
            with needs_extra("paper"):
                from matseek.research.datasets.sources import find_photos, find_synthetic_sources
                from matseek.research.paper import preset as mari
                from matseek.research.paper.settings import Settings as PaperSettings
                from matseek.research.paper.training import Trainer

            recipe = PaperSettings.read(settings)
            found = find_synthetic_sources(materials, meshes, lights, labels)
            inputs = mari.Inputs(found, find_photos(photos) if photos else None, blender_python)
            trained, datasets = mari.train_preset(inputs, recipe, Trainer(work, device, progress), out)
            rows = [
                (
                    f"Mean reciprocal rank, {kind} pairs",
                    "-" if fit.reciprocal_rank is None else f"{fit.reciprocal_rank:.3f}",
                )
                for kind, fit in trained.fits.items()
            ]
        else:
            if photos is None:
                raise MatseekError("The matseek preset needs --photos.")
            with needs_extra("train"):
                from matseek.research.training import run
                from matseek.research.training.settings import Settings
                from matseek.research.training.sources import find_sources

            resolved = Settings.read(settings)
            sources = find_sources(
                materials=materials,
                meshes=meshes,
                lights=lights,
                photos=photos,
                labels=labels,
                pictures=pictures,
            )
            if leads:
                print_line(f"Found {len(sources.materials):,} materials and {len(sources.photos):,} photos.")
            result = run.train(sources, resolved, work=work, out=out, device=device, progress=progress)
            rows = [(name, "-" if value is None else f"{value:,}") for name, value in vars(result).items()]
    if leads:
        for dataset in datasets:
            report(dataset)
        print_table(("Validation", "Value"), rows, right=("Value",))
        print_line(f"Wrote the model to {out}. Use it with --model.")
