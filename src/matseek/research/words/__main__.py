"""`python -m matseek.research.words`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from matseek.catalogue import CATALOGUE_FILE
from matseek.encoder.trained import SHIPPED_MODEL, read_model
from matseek.errors import MatseekError
from matseek.index.reader import Index
from matseek.research.words.colours import COLOURS, colour_labels
from matseek.research.words.learning import learn_looks, read_descriptions
from matseek.research.words.meanings import embed_vocabulary
from matseek.words.looks import looks_file


def learn_words(
    manifest: Annotated[Path, typer.Argument(exists=True, help="A CSV file: id, category and tags.")],
    labels: Annotated[Path, typer.Argument(exists=True, help="A CSV file: id, split and class.")],
    index: Annotated[Path, typer.Option(exists=True, help="An index of those materials.")] = CATALOGUE_FILE,
    model: Annotated[Path, typer.Option(help="The model that made it.")] = SHIPPED_MODEL,
) -> None:
    """Learn what words look like to a model, from the materials whose split is `train`."""
    trained = read_model(model)
    fingerprint, source = trained.fingerprint, Index(index)
    described = read_descriptions(manifest, labels, "train")
    found = [
        (each, vector) for each in described if (vector := source.vector(each.name, fingerprint)) is not None
    ]
    if not found:
        raise MatseekError(f"{index} has no training material that the model in {model} embedded.")
    materials = [each for each, _ in found]
    colours = [
        colour_labels(Image.open(io.BytesIO(source.thumbnail(each.name) or b""))) for each in materials
    ]
    meanings = embed_vocabulary([*COLOURS, *(word for each in materials for word in each.words)])
    vectors = np.stack([vector for _, vector in found])
    looks = learn_looks(fingerprint, materials, vectors, np.stack(colours), *meanings)
    looks.save(file := looks_file(trained))
    typer.echo(
        f"Wrote {file}: {len(looks.classifiers)} words learnt from {len(materials)} materials, "
        f"and {len(looks.vocabulary)} understood."
    )


if __name__ == "__main__":
    try:
        typer.run(learn_words)
    except MatseekError as error:
        sys.exit(f"Error: {error}")
