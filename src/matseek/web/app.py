"""The page and the API of one library, as an ASGI application."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from matseek.errors import MatseekError
from matseek.library import Library
from matseek.web.guard import Guard, refusal
from matseek.web.limits import BodyLimit
from matseek.web.routes import jobs, materials, photos, searching
from matseek.web.schemas import Problem
from matseek.web.workspace import Workspace

_STATIC = Path(__file__).with_name("static")
# Windows takes these from its registry, where other programs leave wrong ones, and browsers then refuse them.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(library: Library, token: str) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Workspace]]:
        with closing(Workspace(library)) as workspace:
            yield {"workspace": workspace}

    app = FastAPI(
        title="matseek",
        version=version("matseek"),
        summary="Find the PBR materials closest to a surface in a photo.",
        lifespan=lifespan,
        docs_url=None,  # both viewers come from a CDN
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        responses={"4XX": {"model": Problem, "description": "The request was refused."}},
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (searching, photos, materials, jobs):
        app.include_router(routes.router, prefix="/api")
    for suffix, media_type in _TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.get("/", include_in_schema=False)(_page)
    for kind in (MatseekError, HTTPException, RequestValidationError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(BodyLimit)
    app.add_middleware(Guard, token=token)
    return app


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return refusal(422, f"{place}: {first['msg'].removeprefix('Value error, ')}.")
    return refusal(500 if isinstance(error, OSError) else 400, str(error))
