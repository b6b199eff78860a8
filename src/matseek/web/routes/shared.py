"""Parameters that several routes take. They are `async` because FastAPI would give each a thread."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request

from matseek.index.filtering import Filter
from matseek.index.results import Match
from matseek.verdict import has_good_match
from matseek.web import limits
from matseek.web.photos import Upload
from matseek.web.schemas import Matches
from matseek.web.workspace import Workspace

PHOTO_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "description": "The photo's file, as it is.",
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


async def _workspace(request: Request) -> Workspace:
    return request.state.workspace


async def _filter(
    material_class: Annotated[str | None, Query(alias="class", description="Such as wood.")] = None,
    source: Annotated[str | None, Query(description="library, ambientcg or polyhaven.")] = None,
    min_resolution: Annotated[int | None, Query(description="Pixels along the longer side.")] = None,
) -> Filter:
    return Filter(material_class, source, min_resolution)


async def _upload(request: Request) -> Upload:
    upload = Upload(request.state.workspace.scratch)
    await upload.receive(request)
    return upload


Server = Annotated[Workspace, Depends(_workspace)]
Only = Annotated[Filter, Depends(_filter)]
Uploaded = Annotated[Upload, Depends(_upload)]
Count = Annotated[int, Query(ge=1, le=limits.RESULTS, description="How many to give.")]
Color = Annotated[
    float, Query(ge=0, le=1, description="How much colour counts. At 0, only the pattern does.")
]


def answer(matches: list[Match]) -> Matches:
    return Matches.model_validate({"good_match": has_good_match(matches), "matches": matches})
