"""`matseek serve`."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from matseek.cli.options import LibraryOption, ModelOption, MountOption, open_library
from matseek.cli.output import print_line


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8642,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(metavar="WORD", envvar="MATSEEK_TOKEN", help="A secret that every client must send."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Run the web app and its JSON API on this machine."""
    from matseek.web.serving import WebServer

    server = WebServer(open_library(library, model=model, mounts=mount), host=host, port=port, token=token)
    # The token stays out of logs, and out of the browser's command line, which other users can read.
    print_line(f"matseek is at {server.url}/{'?token=YOUR_TOKEN' if token else ''}", bold=True)
    print_line("Press Ctrl+C to stop.")
    if browser and sys.stdout.isatty() and not token:
        typer.launch(server.url)
    with suppress(KeyboardInterrupt):
        server.run()
