"""`matseek list`, `info` and `normals`."""

from enum import StrEnum
from typing import Annotated

import typer

from matseek.cli.options import (
    ClassOption,
    JsonOption,
    LibraryOption,
    MinResolutionOption,
    ModelOption,
    MountOption,
    SourceOption,
    existing_library,
    parse_filter,
    print_notices,
)
from matseek.cli.output import print_json, print_line, print_table, record_of
from matseek.index.filtering import EVERYTHING
from matseek.index.results import MaterialInfo

NameArgument = Annotated[
    str, typer.Argument(metavar="NAME", help="A material, as `list` or `search` names it.")
]


class Convention(StrEnum):
    OPENGL = "opengl"
    DIRECTX = "directx"
    AUTO = "auto"


def list_materials(
    catalogue: Annotated[bool, typer.Option("--catalogue", help="Include the built-in catalogue.")] = False,
    material_class: ClassOption = None,
    source: SourceOption = None,
    min_resolution: MinResolutionOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """List a library's materials.

    Those whose files are out of reach are marked as offline.
    """
    opened = existing_library(library, model=model, mounts=mount)
    only = parse_filter(material_class, source, min_resolution)
    materials = opened.materials(catalogue=catalogue or only.source is not None, only=only)
    print_notices(opened, empty=not materials and only == EVERYTHING)
    if as_json:
        for material in materials:
            _print_material(material, as_json)
    elif materials:
        rows = [
            (each.name, each.material_class, _resolution(each), " ".join(each.maps), _place(each))
            for each in materials
        ]
        print_table(("Name", "Class", "Pixels", "Maps", "Where"), rows)


def info(
    name: NameArgument,
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Show how a material was read."""
    _print_material(existing_library(library, model=model, mounts=mount).info(name), as_json)


def normals(
    name: NameArgument,
    convention: Annotated[
        Convention,
        typer.Argument(
            metavar="CONVENTION",
            case_sensitive=False,
            help="opengl (green up), directx (green down), or auto (as detected).",
        ),
    ],
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Correct a normal map's convention."""
    opened = existing_library(library, model=model, mounts=mount)
    material = opened.set_normal_convention(name, None if convention is Convention.AUTO else convention.value)
    _print_material(material, as_json)


def _resolution(material: MaterialInfo) -> str:
    return "{} x {}".format(*material.resolution) if material.resolution else ""


def _place(material: MaterialInfo) -> str:
    marks = "(offline) " * material.offline + "(needs indexing) " * material.outdated
    return f"{marks}{material.folder or material.link or material.source}"


def _print_material(material: MaterialInfo, as_json: bool) -> None:
    if as_json:
        print_json(record_of(material, without="map_details"))
        return
    size = material.physical_size
    facts = [
        ("Class", material.material_class),
        ("Source", material.source),
        ("Where", _place(material)),
        ("Pixels", _resolution(material)),
        ("Size", size and f"{size[0]:g} x {size[1]:g} m"),
        ("Normals", material.normal_convention and f"{material.normal_convention}, {material.normal_origin}"),
        ("Tags", ", ".join(material.tags)),
        *(("Note", note) for note in material.notes),
    ]
    print_line(material.name, bold=True)
    for title, value in facts:
        if value:
            print_line(f"{title:<9}{value}")
    if material.maps:
        print_line()
        folder = material.folder
        rows = [
            (
                role,
                str(path.relative_to(folder) if folder and path.is_relative_to(folder) else path),
                material.map_details.get(role, ""),
            )
            for role, path in material.maps.items()
        ]
        print_table(("Map", "File", "Read as"), rows)
