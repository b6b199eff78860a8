"""Listen on an address, and serve a library there."""

import asyncio
import re
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from matseek.errors import MatseekError
from matseek.library import Library
from matseek.web.app import create_app
from matseek.web.guard import IS_OWN, is_loopback
from matseek.web.peers import is_own

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,256}")


class _KnowingItsOwner(H11Protocol):
    """Asks whose a connection is once, as it opens, and hands the answer to each of its requests."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        answer = asyncio.get_running_loop().run_in_executor(None, is_own, transport.get_extra_info("socket"))
        self.app_state = {**self.app_state, IS_OWN: answer}
        super().connection_made(transport)


class WebServer:
    """Listening from when it is made, so a client that comes early waits. Port 0 takes any free one.

    A `token` is asked of every client. Without one, a random one is asked of all but this account.
    """

    def __init__(
        self, library: Library, *, host: str = "127.0.0.1", port: int = 0, token: str | None = None
    ) -> None:
        if token is None and not is_loopback(host):
            raise MatseekError(
                f'Others could reach your files on "{host}", so it needs a token: '
                "set MATSEEK_TOKEN to a long random word."
            )
        if token is not None and not _TOKEN.fullmatch(token):
            raise MatseekError("A token is 16 to 256 letters, digits, dots, hyphens or underscores.")
        library.notices()  # an index that cannot be read is told of now, and not in the page
        self._socket = _listen(host, port)
        shown = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{self._socket.getsockname()[1]}"
        self.token = token or secrets.token_urlsafe()
        self._server = uvicorn.Server(
            uvicorn.Config(
                create_app(library, self.token),
                http=H11Protocol if token else _KnowingItsOwner,
                ws="none",
                log_level="error",
                proxy_headers=False,
                timeout_graceful_shutdown=3,
            )
        )

    def run(self) -> None:
        """Serve until interrupted."""
        self._server.run([self._socket])

    @contextmanager
    def in_background(self) -> Iterator[str]:
        """Serve on a thread while the block runs, which is given the address."""
        thread = threading.Thread(target=self._server.run, args=[[self._socket]])
        thread.start()
        try:
            yield self.url
        finally:
            self._server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]  # the rest repeats the address
        raise MatseekError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from None
    # Connections inherit this. asyncio sets it only on its own sockets; without it a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
