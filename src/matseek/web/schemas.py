"""What the API takes and gives."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from matseek.web import limits

# A path, or words that may quote one. JSON cannot carry the bytes of a name that is not valid Unicode.
Text = Annotated[str, BeforeValidator(lambda value: str(value).encode(errors="replace").decode())]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Mark(Question):
    """One step of a selection, in pixels of the upright photo. It has a point, a box, a stroke or a part."""

    point: Point | None = None
    """Takes all of the material that is there."""
    box: Box | None = None
    """X0, Y0, X1, Y1, half-open."""
    stroke: Annotated[tuple[Point, ...], Field(min_length=1, max_length=2000)] | None = None
    """The path of a round brush."""
    radius: Annotated[float, Field(gt=0, le=1e5)] = 16
    """Of the brush."""
    part: Annotated[int, Field(ge=1)] | None = None
    """A number from the photo's parts."""
    remove: bool = False
    """Take this away from the selection."""

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if sum(shape is not None for shape in (self.point, self.box, self.stroke, self.part)) != 1:
            raise ValueError("a mark has one of point, box, stroke and part")
        if self.box and (self.box[0] >= self.box[2] or self.box[1] >= self.box[3]):
            raise ValueError("in a box X0,Y0,X1,Y1, X1 must exceed X0 and Y1 must exceed Y0")
        return self


class Marks(Question):
    marks: Annotated[tuple[Mark, ...], Field(max_length=limits.MARKS)] = ()
    """In the order they were made. With none, the whole photo is meant."""


class IndexOrder(Question):
    folder: str
    """A full path on the server's machine."""


class DownloadOrder(Question):
    name: str
    resolution: str = "2k"


class ExportOrder(Question):
    name: str
    format: str
    resolution: str | None = None
    """The most to write, such as "2k"."""
    surface: str | None = None
    """Tile for a surface of so many metres: "4" or "4x2.5"."""
    size: str | None = None
    """The metres that one tile covers, in place of what the material says."""
    tint: str | None = None
    """The typical colour to give it, such as "#c08040" or a match's tint."""


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Problem(Answer):
    error: str
    """A sentence that names the cause."""


class Entry(Answer):
    name: Text
    material_class: str = Field(serialization_alias="class")
    source: str
    """Either "library", for the user's own, or the catalogue's vendor."""
    link: Text | None
    folder: Text | None
    offline: bool


class Match(Entry):
    score: float
    confidence: float
    """From 0 to 1. Below 0.5 means no good match."""
    tint: str | None
    """The photo's colour as "#rrggbb", which an export takes. Null without a photo."""


class Matches(Answer):
    good_match: bool
    matches: list[Match]


class Page(Answer):
    total: int
    materials: list[Entry]


class Material(Entry):
    tags: list[Text]
    maps: dict[str, Text]
    """Role to file. Empty for a catalogue entry, until it is downloaded."""
    map_details: SkipJsonSchema[dict[str, Text]]  # captions for the page
    resolution: tuple[int, int] | None
    physical_size: tuple[float, float] | None
    """Width and height of a tile in metres."""
    normal_convention: str | None
    normal_origin: str | None
    outdated: bool
    notes: list[Text]


class Root(Answer):
    path: Text
    materials: int
    offline: bool


class LibraryState(Answer):
    materials: int
    roots: list[Root]
    classes: list[str]
    sources: list[str]
    notices: list[Text]
    text_notices: list[Text]
    """Notices that concern only searches by words."""


class Photo(Answer):
    id: str
    size: tuple[int, int]
    """Width and height of the upright photo."""


class Selection(Answer):
    mask: str
    """A data URL of a black-and-white PNG with the photo's aspect ratio."""
    share: float
    box: tuple[int, int, int, int]
    """Its bounds, with up to a 256th of the photo's longer side to spare."""
    point: tuple[int, int]
    """A pixel deep inside."""


class Part(Selection):
    part: int


class Outcome(Answer):
    summary: Text
    """For people to read, as the notes are. The wording may change."""
    notes: list[Text] = []
    material: Text | None = None
    """What the library calls the material that was downloaded or exported."""
    file: Text | None = None
    """The name of the export, which /api/jobs/{id}/file gives."""


class Job(Answer):
    model_config = ConfigDict(validate_assignment=True)

    id: str
    kind: Literal["index", "download", "export"]
    subject: Text
    state: Literal["running", "done", "failed", "stopped"] = "running"
    stage: Text = "Waiting"
    done: int = 0
    total: int = 0
    """Zero while it is not known."""
    outcome: Outcome | None = None
    error: Text | None = None
