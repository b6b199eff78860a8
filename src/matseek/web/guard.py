"""Who may talk to the server, and what a browser may do with its answers."""

import ipaddress
import json
import re
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

IS_OWN = "is_own"  # in a request's state: an awaitable answer of `peers.is_own`
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([a-z0-9.]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(status: int, message: str) -> Response:
    # In ASCII, since a message may quote a file name that is not valid Unicode.
    return Response(json.dumps({"error": message}), status, media_type="application/json")


class Guard:
    """A request passes by its token, or because its connection is known to be this account's own."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        early = _from_another_site(request) or await _check_sender(request, self._token)
        await (early or self._app)(scope, receive, send_with_headers)


def _from_another_site(request: Request) -> Response | None:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    # Pictures and links send no Origin. A link may lead to the page, but to nothing else.
    embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if origin not in (None, f"http://{host}", f"https://{host}") or (
        embedded and request.scope["path"] != "/"
    ):
        return refusal(403, "Pages of other sites may not use this server.")
    return None


def _to_another_host(request: Request) -> Response | None:
    """A site can point its own name at this machine, and would then count as the same origin."""
    named = _HOST.fullmatch(request.headers.get("host", "").lower())
    if named and is_loopback(named[1] or named[2]):
        return None
    return refusal(403, "This server answers only to localhost or a loopback address in the Host header.")


async def _check_sender(request: Request, token: str) -> Response | None:
    def is_token(given: str) -> bool:
        return compare_digest(given.encode(errors="replace"), token.encode())

    cookie = f"matseek_{request.scope['server'][1]}"  # a browser shares cookies among a host's ports
    if request.scope["path"] == "/" and is_token(request.query_params.get("token", "")):
        signed_in = RedirectResponse("/", 303)
        signed_in.set_cookie(cookie, token, httponly=True, samesite="lax")
        return signed_in
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if (scheme.lower() == "bearer" and is_token(bearer)) or is_token(request.cookies.get(cookie, "")):
        return None
    if (is_own := request.scope["state"].get(IS_OWN)) and await is_own:
        return _to_another_host(request)
    refused = refusal(
        401,
        "This server needs its token, which is in MATSEEK_TOKEN or on the terminal that started it. "
        "Open /?token=TOKEN, or send it as a Bearer token.",
    )
    refused.headers["WWW-Authenticate"] = "Bearer"
    return refused
