"""`matseek serve`."""

import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from matseek.cli.options import LibraryOption, ModelOption, MountOption, open_library
from matseek.cli.output import print_line


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8642,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs MATSEEK_TOKEN.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
    library: LibraryOption = None,
    mount: MountOption = None,
    model: ModelOption = None,
) -> None:
    """Run the web app and its JSON API for your account on this machine."""
    from matseek.web.serving import WebServer

    token = os.environ.get("MATSEEK_TOKEN") or None  # no option: other users can read a command line
    server = WebServer(open_library(library, model=model, mounts=mount), host=host, port=port, token=token)
    # For that reason the browser is not given the token either. Nor is a log.
    print_line(f"matseek is at {server.url}/{'?token=YOUR_TOKEN' if token else ''}", bold=True)
    if sys.stdout.isatty() and not token:
        print_line(f"If the page asks for a token, open {server.url}/?token={server.token}")
    print_line("Press Ctrl+C to stop.")
    if browser and sys.stdout.isatty() and not token:
        typer.launch(server.url)
    with suppress(KeyboardInterrupt):
        server.run()
