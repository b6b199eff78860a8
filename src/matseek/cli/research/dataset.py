"""`matseek dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import DeviceOption, RayOption
from matseek.cli.output import counted, print_line, print_table
from matseek.cli.progress import ProgressBars
from matseek.cli.research.options import (
    BlenderOption,
    LabelsOption,
    LightsOption,
    MaterialsOption,
    MeshesOption,
    RequiredBlenderOption,
    SettingsOption,
    folder_option,
)
from matseek.cli.research.reports import print_dataset
from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.workers.devices import choose_device

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Make training pairs as the MaRI paper does."
)
_OutOption = Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write the shards.")]
_SeedOption = Annotated[int | None, typer.Option(metavar="N", help="0 by default.")]
_PAPER_SAMPLES = 394_560


@app.command()
def synthetic(
    materials: MaterialsOption,
    meshes: MeshesOption,
    lights: LightsOption,
    out: _OutOption,
    labels: LabelsOption = None,
    backend: Annotated[str | None, typer.Option(metavar="fast|cycles", help="fast by default.")] = None,
    passes: Annotated[int | None, typer.Option(metavar="N", help="Sets of 8 views of each material.")] = None,
    seed: _SeedOption = None,
    settings: SettingsOption = None,
    blender_python: BlenderOption = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="By default, one a core.")] = None,
    ray: RayOption = None,
) -> None:
    """Render materials on meshes. The same command carries on after an interruption."""
    with needs_extra("train"):
        from matseek.research.datasets.sources import find_synthetic_sources
        from matseek.research.datasets.synthetic import build_synthetic
        from matseek.research.paper.settings import Settings

    if workers and ray is not None:
        raise MatseekError("--workers counts this machine's processes. With --ray, each CPU has a worker.")
    resolved = Settings.read(settings).synthetic.but(backend=backend, passes=passes, seed=seed)
    sources = find_synthetic_sources(materials, meshes, lights, labels)
    with ProgressBars() as progress:
        made = build_synthetic(
            sources, resolved, out, blender_python=blender_python, workers=workers, ray=ray, progress=progress
        )
    print_dataset(made)


@app.command()
def real(
    photos: Annotated[Path, folder_option("Photos. Their names and folders play no part.")],
    out: _OutOption,
    prompts: Annotated[
        list[str] | None,
        typer.Option(
            "--prompt",
            metavar="WORDS",
            help="A material to look for, in place of the paper's 8. May be repeated.",
        ),
    ] = None,
    masks: Annotated[
        str | None, typer.Option(metavar="proposals|grounded", help="proposals by default.")
    ] = None,
    spheres: Annotated[str | None, typer.Option(metavar="swatch|zest", help="swatch by default.")] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Take a random N of the photos.")
    ] = None,
    seed: _SeedOption = None,
    settings: SettingsOption = None,
    device: DeviceOption = None,
    ray: RayOption = None,
) -> None:
    """Mask materials in photos, and put each on a sphere. A rerun carries on after an interruption."""
    with needs_extra("train"):
        from matseek.research.datasets.real import build_real
        from matseek.research.datasets.sources import find_photos
        from matseek.research.paper.settings import Settings

    resolved = Settings.read(settings).real.but(
        prompts=prompts or None, masks=masks, spheres=spheres, photos=limit, seed=seed
    )
    device = choose_device(device) if ray is None else device or "cpu"
    found = find_photos(photos)
    print_line(f"Working on {device}.", err=True)
    with ProgressBars() as progress:
        made = build_real(found, resolved, out, device=device, ray=ray, progress=progress)
    print_dataset(made)


@app.command()
def compare(
    materials: MaterialsOption,
    meshes: MeshesOption,
    lights: LightsOption,
    out: Annotated[Path, typer.Option(metavar="FILE.png", help="Where to write the side-by-side picture.")],
    blender_python: RequiredBlenderOption,
    shots: Annotated[int, typer.Option(metavar="N", min=1)] = 16,
    settings: SettingsOption = None,
) -> None:
    """Render the same shots with both back ends, and say how close they are."""
    with needs_extra("train"):
        from matseek.research.datasets.comparison import compare_backends
        from matseek.research.datasets.sources import find_synthetic_sources
        from matseek.research.outputs import check_apart
        from matseek.research.paper.settings import Settings

    check_apart(out, [materials, meshes, lights])
    if out.exists() or out.suffix.lower() != ".png" or not out.parent.is_dir():
        raise MatseekError(
            f"--out takes the name of a new .png file in an existing folder, and {out} is not one."
        )
    sources = find_synthetic_sources(materials, meshes, lights)
    result = compare_backends(sources, Settings.read(settings).synthetic, blender_python, shots)
    result.picture.save(out)
    rows = [
        ("Mean error, of 255", f"{result.mean_error:.1f}"),
        ("That of the worst shot", f"{result.worst_error:.1f}"),
        ("IoU of the masks", f"{result.mask_iou:.3f}"),
        ("Seconds a view in Cycles", f"{result.cycles_seconds:.2f}"),
        (
            f"Hours for the paper's {_PAPER_SAMPLES:,}",
            f"{result.cycles_seconds * _PAPER_SAMPLES / 3600:,.0f}",
        ),
    ]
    print_table((f"Over {counted(shots, 'shot')}", "Value"), rows, right=("Value",))
