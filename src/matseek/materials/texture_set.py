"""What a scan knows of one material: which file serves which role, and how."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

NormalConvention = Literal["opengl", "directx"]
NORMAL_CONVENTIONS: tuple[NormalConvention, ...] = ("opengl", "directx")
ColorSpace = Literal["srgb", "linear", "acescg"]

# The fields of a Material. A set may also have a "specular" map, which is folded into colour and metalness.
ROLES = ("color", "normal", "roughness", "metalness", "height", "occlusion", "opacity", "emission")


@dataclass(frozen=True)
class MapSource:
    """Where the values of one map are."""

    path: str  # relative to the root, with forward slashes; the archive, if `member` is set
    member: str | None = None
    channel: str | None = None  # "R", "G", "B" or "A" of a packed file
    inverted: bool = False  # gloss standing for roughness
    convention: NormalConvention | None = None  # of a normal map, when its name or side-car states it
    color_space: ColorSpace | None = None  # of a colour map, when its name or side-car states it

    def location(self, root: Path) -> Path:
        """The file's full path. That of an archive's member runs on through the archive."""
        return root / self.path / self.member if self.member else root / self.path


@dataclass(frozen=True)
class TextureSet:
    """The files of one material. Nothing in it depends on where its root is."""

    name: str
    key: str  # unique in the root, and the same from scan to scan
    maps: dict[str, MapSource]  # by role; always has "color"
    signature: str  # changes when a file in `maps` does, the way it is read, or what its side-cars say
    tags: tuple[str, ...] = ()
    physical_size: tuple[float, float] | None = None  # width and height in metres
    specular_workflow: bool = False  # its colour map is diffuse, and metals show in its specular map
    usual_convention: NormalConvention = "opengl"  # its vendor's habit, for a normal map that gives no clue
    notes: tuple[str, ...] = ()  # choices made in grouping that a user may want to know of
    finer: dict[str, MapSource] = field(default_factory=dict)  # by role: larger or deeper files than `maps`
    finer_side: int = 0  # the pixels that a larger colour map's name claims, if there is one

    @property
    def folder(self) -> str:
        """The folder or archive that holds the colour map, relative to the root; "" for the root itself."""
        color = self.maps["color"]
        return color.path if color.member else color.path.rpartition("/")[0]

    def paths(self, root: Path) -> dict[str, Path]:
        """The full path of each role's file."""
        return {role: source.location(root) for role, source in self.maps.items()}

    def finest(self) -> Self:
        """The same set through its largest and deepest files, which matching does not need."""
        return replace(self, maps=self.maps | self.finer, finer={})

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        size = fields["physical_size"]
        restored = {
            **{
                key: {role: MapSource(**source) for role, source in fields[key].items()}
                for key in ("maps", "finer")
            },
            "tags": tuple(fields["tags"]),
            "physical_size": tuple(size) if size else None,
            "notes": tuple(fields["notes"]),
        }
        return cls(**fields | restored)
