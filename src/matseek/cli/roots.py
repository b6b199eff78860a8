"""`matseek roots`."""

from dataclasses import asdict
from typing import Annotated

import typer

from matseek.cli.options import (
    JsonOption,
    LibraryOption,
    ModelOption,
    MountOption,
    existing_library,
    print_notices,
)
from matseek.cli.output import counted, print_json, print_line, print_table
from matseek.cli.progress import ProgressBars
from matseek.cli.report import print_report

app = typer.Typer(no_args_is_help=True, help="Manage the folders that were indexed.")


@app.command("list")
def list_roots(as_json: JsonOption = False, library: LibraryOption = None, mount: MountOption = None) -> None:
    """List the folders, and how many materials each gave."""
    opened = existing_library(library, mounts=mount)
    roots = opened.roots()
    if not roots:
        print_notices(opened, empty=True)
    elif as_json:
        for root in roots:
            print_json(asdict(root))
    else:
        rows = [
            (
                f"{root.materials:,}",
                "offline" if root.offline else "online",
                str(root.path)
                + (f" (indexed as {root.recorded_path})" * (str(root.path) != root.recorded_path)),
            )
            for root in roots
        ]
        print_table(("Materials", "State", "Folder"), rows, right=("Materials",))


@app.command()
def remove(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="A folder that `roots list` shows.")],
    as_json: JsonOption = False,
    library: LibraryOption = None,
    mount: MountOption = None,
) -> None:
    """Forget a folder and its materials. Its files stay as they are."""
    report = existing_library(library, mounts=mount).remove_root(folder)
    if as_json:
        print_report(report, as_json=True)
    else:
        print_line(f"Removed {folder} and its {counted(len(report.removed), 'material')} from the library.")


@app.command()
def relink(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A folder that `roots list` shows.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Where it is now.")],
    as_json: JsonOption = False,
    library: LibraryOption = None,
    model: ModelOption = None,
) -> None:
    """Record that a folder has moved, without indexing it afresh."""
    with ProgressBars() as progress:
        report = existing_library(library, model=model).relink_root(old, new, progress=progress)
    print_report(report, as_json=as_json)
