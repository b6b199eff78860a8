"""`matseek paper`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import DeviceOption, ModelOption
from matseek.cli.output import print_line
from matseek.cli.progress import ProgressBars
from matseek.cli.research.options import (
    BenchArgument,
    BlenderOption,
    CategoriesOption,
    LightsOption,
    MaterialsOption,
    MeshesOption,
    SettingsOption,
    folder_option,
)
from matseek.extras import needs_extra
from matseek.workers.devices import choose_device


def paper(
    bench: BenchArgument,
    materials: MaterialsOption,
    meshes: MeshesOption,
    lights: LightsOption,
    photos: Annotated[Path, folder_option("Photos to make real pairs from.")],
    work: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="Holds data, checkpoints, tables and plots.")
    ],
    categories: CategoriesOption = None,
    settings: SettingsOption = None,
    model: ModelOption = None,
    index: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The --work folder of `matseek evaluate`, to reuse its index."),
    ] = None,
    blender_python: BlenderOption = None,
    device: DeviceOption = None,
) -> None:
    """Run the MaRI paper's method, baselines and ablations. A rerun carries on after an interruption."""
    with needs_extra("train"):
        from matseek.encoder import Encoder
        from matseek.research.datasets.sources import find_photos, find_synthetic_sources
        from matseek.research.evaluation.bench import read_bench
        from matseek.research.outputs import check_apart
        from matseek.research.paper.preset import Inputs
        from matseek.research.paper.settings import Settings
        from matseek.research.paper.study import run_study
        from matseek.research.paper.tables import markdown
        from matseek.research.paper.training import Trainer

    check_apart(work, [materials, meshes, lights, photos])
    resolved, read = Settings.read(settings), read_bench(bench, categories=categories)
    Encoder(model)  # it is scored last, and a wrong folder should not wait until then
    sources = find_synthetic_sources(materials, meshes, lights, bench / "materials.csv")
    inputs = Inputs(sources, find_photos(photos), blender_python)
    device = choose_device(device)
    print_line(f"Working on {device}.", err=True)
    with ProgressBars() as progress:
        trainer = Trainer(work, device, progress)
        results = run_study(read, inputs, resolved, trainer, model=model, index=index)
    for line in markdown(results).splitlines():
        print_line(line)
    print_line(f"Wrote results.md, results.json and plots to {work}.", err=True)
