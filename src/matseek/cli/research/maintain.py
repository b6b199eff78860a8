"""`matseek maintain`: rebuild the files that ship in the package. Users' help does not list it."""

from pathlib import Path
from typing import Annotated

import typer

from matseek.cli.options import ModelOption
from matseek.cli.output import counted, print_line, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.cli.research import measure
from matseek.cli.research.options import (
    LabelsArgument,
    LabelsOption,
    LightsOption,
    ManifestArgument,
    MaterialsOption,
    MeshesOption,
    file_argument,
    folder_option,
)
from matseek.extras import needs_extra

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Rebuild the shipped files, and the docs' figures."
)
_INSTEAD = typer.Option(metavar="FILE", show_default=False, help="Write here, not into the package.")


@app.command()
def catalogue(
    materials: Annotated[
        Path, file_argument("MATERIALS_DIR", "Holds manifest.csv and a folder for each source.")
    ],
    classes: Annotated[Path, file_argument("CLASSES_CSV", "A table of id and class.")],
    out: Annotated[Path | None, _INSTEAD] = None,
    model: ModelOption = None,
) -> None:
    """Embed the built-in catalogue."""
    from matseek.catalogue import CATALOGUE_FILE
    from matseek.research.catalogue.building import build_catalogue

    out = out or CATALOGUE_FILE
    with ProgressBars() as progress:
        count = build_catalogue(materials, classes, out, model=model, progress=progress)
    print_line(f"Wrote {counted(count, 'material')} to {out} ({out.stat().st_size / 1e6:.1f} MB).")


@app.command()
def words(
    manifest: ManifestArgument,
    labels: LabelsArgument,
    index: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, help="In the catalogue's place.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Learn what words look like to a model, from the indexed materials whose split is `train`."""
    with needs_extra("train"):
        from matseek.catalogue import CATALOGUE_FILE
        from matseek.encoder import Encoder
        from matseek.research.words.building import build_looks
        from matseek.words.looks import looks_file

    trained = Encoder(model).model
    looks = build_looks(manifest, labels, index or CATALOGUE_FILE, trained.fingerprint)
    looks.save(file := looks_file(trained))
    print_line(
        f"Wrote {file}: {len(looks.classifiers)} words learnt, and {len(looks.vocabulary)} understood."
    )


@app.command()
def selector(
    materials: MaterialsOption,
    meshes: MeshesOption,
    lights: LightsOption,
    photos: Annotated[Path, folder_option("Photos, for backdrops and surfaces.")],
    labels: LabelsOption = None,
    out: Annotated[Path | None, _INSTEAD] = None,
) -> None:
    """Train the network behind clicks and parts."""
    with needs_extra("train"):
        from matseek.research.selection.examples import make_examples
        from matseek.research.selection.fitting import EPOCHS, SCENES, SEED, export_network, fit
        from matseek.research.sources import find_sources
        from matseek.selection.cells import NETWORK_FILE

    sources = find_sources(materials, labels=labels, meshes=meshes, lights=lights, photos=photos)
    print_warnings(f"Skipped: {reason}" for reason in sources.skipped)
    network = fit(make_examples(sources, SCENES, SEED), EPOCHS, SEED, print_line)
    (out or NETWORK_FILE).write_bytes(export_network(network))


for command in (measure.score_clicks, measure.score_parts, measure.score_words, measure.time_scale):
    app.command()(command)
