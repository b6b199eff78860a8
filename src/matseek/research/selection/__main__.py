"""`python -m matseek.research.selection`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from matseek.errors import MatseekError
from matseek.research.selection.examples import make_examples
from matseek.research.selection.fitting import VALIDATION, export_network, fit
from matseek.research.training.sources import find_sources
from matseek.selection.cells import NETWORK_FILE

Folder = Annotated[Path, typer.Option(metavar="DIR", exists=True, file_okay=False)]


def train_selection(
    materials: Folder,
    meshes: Folder,
    lights: Folder,
    photos: Folder,
    labels: Annotated[Path, typer.Option(exists=True, help="A CSV file: id, split and class.")],
    out: Annotated[
        Path, typer.Option(help="Without it, the package's own network is replaced.")
    ] = NETWORK_FILE,
    pictures: Annotated[int, typer.Option(min=VALIDATION + 1)] = 1700,
    epochs: Annotated[int, typer.Option(min=1)] = 7,
    seed: int = 1,
) -> None:
    """Train the selector's network on pictures made from the materials whose split is `train`."""
    sources = find_sources(materials=materials, meshes=meshes, lights=lights, photos=photos, labels=labels)
    out.write_bytes(export_network(fit(make_examples(sources, pictures, seed), epochs, seed, typer.echo)))


if __name__ == "__main__":
    try:
        typer.run(train_selection)
    except MatseekError as error:
        sys.exit(f"Error: {error}")
