"""The `matseek` command. Each command imports what it needs when it runs, so that the others start fast."""

import io
import sys
from typing import Annotated

import typer

from matseek.cli import (
    apply,
    blender,
    export,
    get,
    index,
    materials,
    roots,
    search,
    serve,
    sync,
)
from matseek.cli.output import print_error
from matseek.cli.research import benchmark, benchmark_scale, catalogue, dataset, evaluate, paper, train
from matseek.errors import MatseekError

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(search.search)
app.command()(index.index)
app.command("list")(materials.list_materials)
app.command()(materials.info)
app.command()(materials.normals)
app.add_typer(roots.app, name="roots")
app.command()(serve.serve)
app.command()(get.get)
app.command()(sync.sync)
app.command()(export.export)
app.command()(apply.apply)
app.command()(blender.blender)
app.add_typer(dataset.app, name="dataset")
app.command()(train.train)
app.command()(paper.paper)
app.command()(evaluate.evaluate)
app.command()(benchmark.benchmark)
app.command()(benchmark_scale.benchmark_scale)
app.command()(catalogue.catalogue)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"matseek {version('matseek')}")
        raise typer.Exit


@app.callback()
def _matseek(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the PBR materials closest to a surface in a photo."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    try:
        app(prog_name="matseek")
    except (MatseekError, OSError) as error:  # Typer has already dealt with a closed pipe
        print_error(str(error))
        sys.exit(1)
