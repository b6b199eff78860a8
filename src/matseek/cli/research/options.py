"""The options that the commands for researchers share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def folder_option(description: str) -> Any:
    return typer.Option(metavar="DIR", exists=True, file_okay=False, help=description)


def file_argument(name: str, description: str) -> Any:
    return typer.Argument(metavar=name, exists=True, help=description)


BenchArgument = Annotated[Path, file_argument("BENCH_DIR", "A benchmark's folder, with materials.csv.")]
ManifestArgument = Annotated[Path, file_argument("MANIFEST_CSV", "A table of id, category and tags.")]
LabelsArgument = Annotated[Path, file_argument("LABELS_CSV", "A table of id, split and class.")]
MaterialsOption = Annotated[Path, folder_option("Texture sets.")]
MeshesOption = Annotated[Path, folder_option("glTF or OBJ models, such as an Objaverse download.")]
LightsOption = Annotated[Path, folder_option("HDR or EXR panoramas.")]
LabelsOption = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="The materials' id, split and class. Only `train` ones are used."),
]
CategoriesOption = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Each material's id and its vendor's category.")
]
SettingsOption = Annotated[
    Path | None, typer.Option(metavar="TOML", help="Settings to use in place of the defaults.")
]
_BLENDER = typer.Option(metavar="FILE", envvar="BLENDER_PYTHON", help="A Python with bpy, for Cycles.")
BlenderOption = Annotated[Path | None, _BLENDER]
RequiredBlenderOption = Annotated[Path, _BLENDER]
