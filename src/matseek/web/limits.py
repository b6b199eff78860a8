"""How much a client may send, and make the server hold."""

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PHOTO_BYTES = 128 * 10**6
JSON_BYTES = 10**6
PHOTOS_HELD = 16
PHOTOS_DECODED_AT_ONCE = 2
MATERIALS_HELD = 3
UNFINISHED_JOBS = 16
FINISHED_JOBS = 16
RESULTS = 500
MARKS = 256

_PHOTO_PATHS = ("/api/photos", "/api/search")


class BodyLimit:
    """Refuses a body before reading it if its stated length is too great, and else as soon as it is.

    FastAPI's own `max_body_size` answers in plain text, without saying what the limit is.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        kind, limit = ("photo", PHOTO_BYTES) if scope.get("path") in _PHOTO_PATHS else ("request", JSON_BYTES)
        received = 0

        def check(length: int) -> None:
            if length > limit:
                raise HTTPException(413, f"The {kind} is too large: the limit is {limit / 10**6:g} MB.")

        async def receive_within_limit() -> Message:
            nonlocal received
            check(int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        await self._app(scope, receive_within_limit if scope["type"] == "http" else receive, send)
