"""`matseek train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from matseek.cli.options import DeviceOption
from matseek.cli.output import print_line
from matseek.cli.progress import ProgressBars
from matseek.cli.research.options import (
    BlenderOption,
    LabelsOption,
    MaterialsOption,
    SettingsOption,
    folder_option,
)
from matseek.cli.research.reports import print_comparison
from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.workers.devices import choose_device

Preset = Literal["tune", "full", "mari"]
_PRESETS = (
    "tune: adapt the shipped model. full: its own recipe, from nothing; needs --labels and --photos. "
    "mari: the MaRI paper's; needs --meshes and --lights."
)


def train(
    materials: MaterialsOption,
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="A new folder for the model.")],
    preset: Annotated[Preset, typer.Option(help=_PRESETS)] = "tune",
    labels: LabelsOption = None,
    meshes: Annotated[Path | None, folder_option("glTF or OBJ models. By default, made-up shapes.")] = None,
    lights: Annotated[Path | None, folder_option("HDR or EXR panoramas. By default, made-up ones.")] = None,
    photos: Annotated[Path | None, folder_option("Photos of surfaces. A folder's name is its class.")] = None,
    pictures: Annotated[
        Path | None, folder_option("Pictures of anything, for the full preset's teacher.")
    ] = None,
    settings: SettingsOption = None,
    work: Annotated[
        Path, typer.Option(metavar="DIR", help="Holds features and checkpoints, from which a run resumes.")
    ] = Path("runs"),
    blender_python: BlenderOption = None,
    device: DeviceOption = None,
) -> None:
    """Train a model on your materials, and score it beside the shipped one. A rerun carries on."""
    with needs_extra("train"):
        from matseek.cli.research.presets import Request, train_head, train_towers
        from matseek.research.evaluation.comparing import compare_models
        from matseek.research.networks.distributed import is_leader, joined
        from matseek.research.outputs import check_apart, check_free

    if pictures and preset != "full":
        raise MatseekError("Only --preset full has a teacher to show --pictures to.")
    for folder in (work, out):
        check_apart(folder, [materials, meshes, lights, photos, pictures])
    check_free(out)
    request = Request(materials, labels, meshes, lights, photos, settings, work, out, choose_device(device))
    with joined(request.device):
        if preset == "mari":
            scored = train_towers(request, blender_python)
        else:
            scored = train_head(request, pictures, tuning=preset == "tune")
        if not is_leader():
            return
    print_line(f"Wrote the model to {out}. Use it with --model. Now scoring it beside the shipped one.")
    with ProgressBars() as progress:
        sets = compare_models(
            scored.materials, out, photos=scored.photos, work=work / "evaluation", progress=progress
        )
    print_comparison(sets)
