"""What `matseek train` does for each preset. Each gives the sources to score the model on."""

from dataclasses import dataclass
from pathlib import Path

from matseek.cli.output import counted, print_line, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.cli.research.reports import print_dataset
from matseek.errors import MatseekError
from matseek.progress import Progress, silent
from matseek.research.datasets.sources import find_photos, find_synthetic_sources
from matseek.research.networks.distributed import is_leader, on_leader, processes
from matseek.research.paper import settings as paper
from matseek.research.paper.preset import Inputs, train_preset
from matseek.research.paper.training import Trainer
from matseek.research.sources import Sources, find_sources
from matseek.research.training.run import Run
from matseek.research.training.settings import Settings, Tuning
from matseek.research.training.subjects import is_held_out


@dataclass(frozen=True)
class Request:
    materials: Path
    labels: Path | None
    meshes: Path | None
    lights: Path | None
    photos: Path | None
    settings: Path | None
    work: Path
    out: Path
    device: str


def train_head(request: Request, pictures: Path | None, *, tuning: bool) -> Sources:
    settings = Tuning.read(request.settings).in_full() if tuning else Settings.read(request.settings)
    with ProgressBars() as bars:
        sources = on_leader(
            lambda: find_sources(
                request.materials,
                labels=request.labels,
                meshes=request.meshes,
                lights=request.lights,
                photos=request.photos,
                pictures=pictures,
                progress=bars,
            )
        )
    run = Run(sources, settings, request.work, tuning=tuning)
    if is_leader():
        print_warnings(f"Skipped: {reason}" for reason in sources.skipped)
        left_out = sum(is_held_out(each, settings) for each in sources.materials)
        print_line(
            f"Found {counted(len(sources.materials), 'material')}, of which {left_out:,} will be left out, "
            f"and {counted(len(sources.photos), 'photo')}. One laptop core would train for about "
            f"{counted(max(1, round(run.core_minutes())), 'minute')}."
        )
    with ProgressBars() as bars:
        run.train(request.out, request.device, _begin(request, bars))
    return Sources(
        sources.materials, photos=tuple(each for each in sources.photos if is_held_out(each, settings))
    )


def train_towers(request: Request, blender_python: Path | None) -> Sources:
    if not (request.meshes and request.lights):
        raise MatseekError("The mari preset needs --meshes and --lights.")
    settings = paper.Settings.read(request.settings)
    found = find_synthetic_sources(request.materials, request.meshes, request.lights, request.labels)
    inputs = Inputs(found, find_photos(request.photos) if request.photos else None, blender_python)
    with ProgressBars() as bars:
        trainer = Trainer(request.work, request.device, _begin(request, bars))
        datasets = train_preset(inputs, settings, trainer, request.out)
    if is_leader():
        for dataset in datasets:
            print_dataset(dataset)
    return Sources(
        tuple(each for each in found.materials if each.texture_set.name not in datasets[0].skipped)
    )


def _begin(request: Request, bars: ProgressBars) -> Progress:
    """Under torchrun, only the leader speaks."""
    if not is_leader():
        return silent
    print_line(f"Training on {request.device}{f', in {processes()} processes' if processes() > 1 else ''}.")
    return bars
