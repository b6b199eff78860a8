"""`matseek train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from matseek.cli.output import print_line, print_table
from matseek.cli.progress import ProgressBars
from matseek.extras import needs_extra


def _folder(description: str) -> Any:
    return typer.Option(metavar="DIR", exists=True, file_okay=False, help=description)


def train(
    materials: Annotated[Path, _folder("Texture sets.")],
    meshes: Annotated[Path, _folder("glTF or OBJ models.")],
    lights: Annotated[Path, _folder("HDR or EXR panoramas.")],
    photos: Annotated[Path, _folder("Photos of surfaces, in a folder for each class.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the model.")],
    labels: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="The materials' id, split and class. Only `train` ones are used."),
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="TOML", help="Settings to use in place of the defaults.")
    ] = None,
    work: Annotated[
        Path, typer.Option(metavar="DIR", help="Holds features and checkpoints, from which a run resumes.")
    ] = Path("runs"),
    device: Annotated[
        str | None, typer.Option(metavar="cpu|cuda", help="By default, CUDA when present.")
    ] = None,
) -> None:
    """Train a model. The same command carries on after an interruption."""
    with needs_extra("train"):
        from matseek.training import run
        from matseek.training.settings import Settings, read_settings
        from matseek.training.sources import find_sources

    resolved = read_settings(settings) if settings else Settings()
    device = run.choose_device(device)
    sources = find_sources(materials=materials, meshes=meshes, lights=lights, photos=photos, labels=labels)
    print_line(f"Training on {device}: {len(sources.materials):,} materials, {len(sources.photos):,} photos.")
    with ProgressBars() as progress:
        result = run.train(sources, resolved, work=work, out=out, device=device, progress=progress)
    rows = [(name, "-" if value is None else f"{value:,}") for name, value in vars(result).items()]
    print_table(("Validation", "Value"), rows, right=("Value",))
    print_line(f"Wrote the model to {out}. Use it with --model.")
