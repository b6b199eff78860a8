"""`matseek export`."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from matseek.cli.batches import Winner, listed_winners
from matseek.cli.options import (
    JsonOption,
    LibraryOption,
    ModelOption,
    MountOption,
    OverwriteOption,
    existing_library,
)
from matseek.cli.output import counted, print_error, print_json, print_line, print_warnings
from matseek.cli.progress import ProgressBars
from matseek.errors import MatseekError
from matseek.index.results import OWN_SOURCE

if TYPE_CHECKING:
    from matseek.export import Export
    from matseek.library import Library


def _formats() -> list[str]:
    from matseek.export import FORMATS

    return [*FORMATS]


def export(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="Materials, as a search names them.")
    ] = None,
    *,
    format: Annotated[
        str,
        typer.Option(
            metavar="KIND", autocompletion=_formats, help="mtlx, gltf, glb, usd, unreal, unity or maps."
        ),
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write into.")],
    found: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="FILE", help="Take the first matches of `search --json`; - is standard input."
        ),
    ] = None,
    resolution: Annotated[
        str | None,
        typer.Option(
            metavar="2k", help="The largest maps to write. By default all at hand, or a 2k download."
        ),
    ] = None,
    surface: Annotated[
        str | None, typer.Option(metavar="W[xH]", help="Tile for a surface of so many metres.")
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="W[xH]", help="The metres that one tile covers, in place of what its files say."
        ),
    ] = None,
    tint: Annotated[
        str | None,
        typer.Option(
            metavar="COLOUR", help="Recolour to c08040, tan or the like; with --from, also to photo."
        ),
    ] = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Write materials for other programs.

    The formats are MaterialX, glTF, USD and game engines' textures. A material of the catalogue is
    downloaded first.
    """
    from matseek.export import parse_order

    if bool(names) == (found is not None):
        raise MatseekError("Give either the names of materials or --from FILE.")
    wanted = [Winner(name, None, {}) for name in names or ()] if found is None else listed_winners(found)
    if tint and tint.lower() == "photo":
        if found is None:
            raise MatseekError(
                "--tint photo needs --from FILE. With a name, give the tint that search printed."
            )
        tint = None
    else:
        wanted = [each._replace(tint=tint) for each in wanted]
    parse_order(format, out, resolution=resolution, surface=surface, size=size, tint=tint)
    materials = existing_library(library, model=model, mounts=mount)
    write = partial(
        materials.export,
        format=format,
        out=out,
        resolution=resolution,
        surface=surface,
        size=size,
        overwrite=overwrite,
    )
    batch = _Batch(materials, write, as_json)
    for each in wanted:
        batch.add(each)
    if weak := sum(each.question.get("good_match") is False for each in wanted):
        print_warnings([f"For {weak:,} of the {len(wanted):,} searches, the nearest was no good match."])
    if batch.failed:
        raise typer.Exit(1)


class _Batch:
    """Writes each material and tint once, goes on after a failure, and repeats no message."""

    def __init__(self, library: "Library", write: "Callable[..., Export]", as_json: bool) -> None:
        self.failed = False
        self._library, self._write, self._as_json = library, write, as_json
        self._outcomes: dict[tuple[str, str | None], Export | MatseekError] = {}
        self._outages: dict[str, MatseekError] = {}  # by vendor
        self._said: set[str] = set()

    def add(self, wanted: Winner) -> None:
        if (key := (wanted.name, wanted.tint)) not in self._outcomes:
            self._outcomes[key] = self._attempt(*key)
            self._report(self._outcomes[key])
        if self._as_json:
            outcome = self._outcomes[key]
            record = {"error": str(outcome)} if isinstance(outcome, MatseekError) else asdict(outcome)
            print_json(wanted.question | {"name": wanted.name} | record)

    def _attempt(self, name: str, tint: str | None) -> "Export | MatseekError":
        source = OWN_SOURCE
        try:
            source = self._library.info(name).source
            if outage := self._outages.get(source):
                return outage  # each attempt would wait as long again
            with ProgressBars() as progress:
                return self._write(name, tint=tint, progress=progress)
        except MatseekError as error:
            from matseek.vendors.web import UnavailableError  # slow to import

            if isinstance(error, UnavailableError) and source != OWN_SOURCE:
                self._outages[source] = error
            self.failed = True
            return error

    def _report(self, outcome: "Export | MatseekError") -> None:
        if isinstance(outcome, MatseekError):
            if str(outcome) not in self._said:
                print_error(str(outcome))
            self._said.add(str(outcome))
            return
        print_warnings(note for note in outcome.notes if note not in self._said)
        self._said.update(outcome.notes)
        if not self._as_json:
            _print_export(outcome)


def _print_export(written: "Export") -> None:
    others = f" and {counted(len(written.files) - 1, 'file')} beside it" if written.files[1:] else ""
    print_line(f"Wrote {written.path}{others}.", bold=True)
    repeats = ", and repeats {:.4g} x {:.4g} times".format(*written.tiling) * (written.tiling != (1, 1))
    print_line(f"A tile covers {written.size[0]:g} x {written.size[1]:g} m{repeats}.")
    if written.credit:
        print_line("  ".join(f"{key.capitalize()}: {value}" for key, value in written.credit.items()))
