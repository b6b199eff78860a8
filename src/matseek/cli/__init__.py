"""The `matseek` command. Each command imports what it needs when it runs, so that the others start fast."""

import io
import sys
import warnings
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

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
from matseek.cli.help import use_plain_help
from matseek.cli.output import print_error
from matseek.cli.research import benchmark, dataset, evaluate, maintain, paper, train
from matseek.cli.wildcards import expand
from matseek.errors import MatseekError

_ON_WINDOWS = sys.platform == "win32"
_FOR_RESEARCH = ("dataset", "train", "evaluate", "paper", "benchmark")


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        everyday = [
            name for name, each in self.commands.items() if not (each.hidden or name in _FOR_RESEARCH)
        ]
        for title, names in (("Commands", everyday), ("Commands for research", _FOR_RESEARCH)):
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(200)) for name in names])

    def get_params(self, ctx: Any) -> list[Any]:
        # There it would set PowerShell's execution policy to Unrestricted, without a word.
        unsafe = "install_completion" if _ON_WINDOWS else None
        return [option for option in super().get_params(ctx) if option.name != unsafe]


app = typer.Typer(
    cls=_Commands,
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
app.add_typer(maintain.app, name="maintain", hidden=True)
use_plain_help(app)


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
    # Damaged metadata does no harm, and photos have a size limit of our own.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    arguments = [each for typed in sys.argv[1:] for each in (expand(typed) if _ON_WINDOWS else [typed])]
    try:
        app(arguments, prog_name="matseek")
    except (MatseekError, OSError) as error:  # Typer has already dealt with a closed pipe
        print_error(str(error))
        sys.exit(1)
