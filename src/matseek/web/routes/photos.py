"""Upload a photo once, then select and search in it again and again."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from matseek.selection.parts import place_of
from matseek.web.marks import mask_of, region_of, rough_place
from matseek.web.photos import HeldPhoto
from matseek.web.pictures import mask_url, picture_response
from matseek.web.routes.shared import PHOTO_BODY, Color, Count, Only, Server, Uploaded, answer
from matseek.web.schemas import Marks, Matches, Part, Photo, Selection

router = APIRouter(prefix="/photos", tags=["photos"])


async def _held(id: str, server: Server) -> HeldPhoto:
    return server.photos.find(id)


Held = Annotated[HeldPhoto, Depends(_held)]


@router.post("", status_code=201, openapi_extra=PHOTO_BODY)
def add_photo(server: Server, upload: Uploaded) -> Photo:
    """Look at a photo and hold it. Once newer ones have pushed it out, its id gives 404."""
    with upload.opened() as file:
        photo = HeldPhoto(upload, server.library.selector(file))
    server.photos.hold(photo)
    return Photo.model_validate(photo)


@router.delete("/{id}", status_code=204)
def drop_photo(id: str, server: Server) -> None:
    """Forget a photo, and delete the server's copy."""
    server.photos.drop(id)


@router.get("/{id}/picture", include_in_schema=False)
def picture(photo: Held) -> Response:
    """The photo upright and in sRGB, at 1.5 megapixels or fewer."""
    response = picture_response(photo.selector.picture, "jpeg")
    response.headers["Cache-Control"] = "no-store"
    return response


@router.post("/{id}/selection")
def selection(photo: Held, body: Marks) -> Selection:
    """What marks select."""
    mask = mask_of(photo, body.marks)
    return Selection(mask=mask_url(mask), **rough_place(mask, photo.size)._asdict())


@router.post("/{id}/search")
def search_selection(
    server: Server, photo: Held, only: Only, body: Marks, k: Count = 5, color: Color = 1
) -> Matches:
    """The materials closest to what marks select."""
    return answer(server.library.search_region(region_of(photo, body.marks), k=k, only=only, color=color))


@router.get("/{id}/parts")
def parts(photo: Held) -> list[Part]:
    """The photo split into its materials, largest first. Search for one with the mark `{"part": N}`."""
    return [
        Part(part=number, mask=mask_url(mask), **place_of(mask, photo.size)._asdict())
        for number, mask in enumerate(photo.parts, 1)
    ]
