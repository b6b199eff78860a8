"""The library and its materials. A material is addressed by its name, and never by a path."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from matseek.errors import MatseekError
from matseek.index.filtering import SOURCES
from matseek.index.results import MaterialInfo
from matseek.web.pictures import picture_response
from matseek.web.routes.shared import Count, Only, Server
from matseek.web.schemas import LibraryState, Material, Page

router = APIRouter(tags=["materials"])
Degrees = Annotated[float, Query(ge=-1e6, le=1e6)]
_DRAFT_SIDE, _VIEW_SIDE = 288, 720


def _named(name: str, server: Server) -> MaterialInfo:
    try:
        return server.library.info(name)
    except MatseekError as error:
        raise HTTPException(404, str(error)) from None


Named = Annotated[MaterialInfo, Depends(_named)]


@router.get("/library", include_in_schema=False)
def library_state(server: Server) -> LibraryState:
    """The library's size and folders, what filters can name, and what a user should be told."""
    library = server.library
    return LibraryState.model_validate(
        {
            "materials": library.browse(limit=0)[0],
            "roots": library.roots(),
            "classes": library.classes,
            "sources": SOURCES,
            "notices": library.notices(),
            "text_notices": library.text_notices(),
        }
    )


@router.get("/materials")
def browse(
    server: Server, only: Only, offset: Annotated[int, Query(ge=0, le=10**9)] = 0, limit: Count = 100
) -> Page:
    """How many materials pass a filter, and a page of them by name."""
    total, materials = server.library.browse(only=only, offset=offset, limit=limit)
    return Page.model_validate({"total": total, "materials": materials})


@router.get("/materials/{name}")
def material(info: Named) -> Material:
    """A material, and how it was read."""
    return Material.model_validate(info)


@router.get(
    "/materials/{name}/thumbnail", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
def thumbnail(name: str, server: Server) -> Response:
    """The material on a small sphere. Catalogue entries and offline materials have one too."""
    try:
        return picture_response(server.library.thumbnail(name), "png")
    except MatseekError as error:
        raise HTTPException(404, str(error)) from None


@router.get("/materials/{name}/maps/{role}", include_in_schema=False)
def map_picture(server: Server, info: Named, role: str) -> Response:
    """One map as matseek reads it: unpacked, normals as in OpenGL, and at most 1024 pixels a side."""
    held = server.previews.of(info)
    if role not in held.roles:
        raise HTTPException(404, f"{info.name} has no {role} map. It has: {', '.join(held.roles)}.")
    return picture_response(held.map(role), "jpeg")


@router.get("/materials/{name}/preview", include_in_schema=False)
def preview(
    server: Server,
    info: Named,
    shape: Literal["sphere", "flat"] = "sphere",
    turn: Degrees = 0,
    roll: Degrees = 0,
    light: Degrees = 0,
    tint: str | None = None,
    draft: bool = False,  # smaller, and quick enough to drag
) -> Response:
    """The material under the studio light. `turn` and `roll` move its surface, and `light` the lamps."""
    side = _DRAFT_SIDE if draft else _VIEW_SIDE
    response = picture_response(server.previews.of(info).view(shape, side, turn, roll, light, tint), "webp")
    response.headers["Cache-Control"] = "no-store"
    return response
