"""Searches that take one request."""

from typing import Annotated

from fastapi import APIRouter, Query

from matseek.errors import MatseekError
from matseek.web.routes.shared import PHOTO_BODY, Color, Count, Only, Server, Uploaded, answer
from matseek.web.schemas import Matches

router = APIRouter(prefix="/search", tags=["search"])
Points = Annotated[
    list[str] | None, Query(description="X,Y in pixels of the upright photo. May be repeated.")
]


@router.get("")
def search_library(
    server: Server, only: Only, text: str | None = None, like: str | None = None, k: Count = 5
) -> Matches:
    """The materials that words describe best, or that look most like the one named."""
    if text is not None and like is None:
        return answer(server.library.search_text(text, k=k, only=only))
    if like is not None and text is None:
        return answer(server.library.search_like(like, k=k, only=only))
    raise MatseekError("Give either text or like.")


@router.post("", openapi_extra=PHOTO_BODY)
def search_photo(
    server: Server,
    only: Only,
    upload: Uploaded,
    box: Annotated[str | None, Query(description="X0,Y0,X1,Y1, half-open.")] = None,
    point: Points = None,
    exclude: Points = None,
    k: Count = 5,
    color: Color = 1,
) -> Matches:
    """The materials closest to a photo, a box in it, or the material under points. The photo is not kept."""
    with upload.opened() as file:
        matches = server.library.search(
            file,
            box=None if box is None else _numbers("box", box),
            point=[_numbers("point", each) for each in point] if point else None,
            exclude=[_numbers("exclude", each) for each in exclude or ()],
            k=k,
            only=only,
            color=color,
        )
    return answer(matches)


def _numbers(parameter: str, text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise MatseekError(f"{parameter} takes numbers with commas between them, not {text}.") from None
