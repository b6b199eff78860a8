"""What a library answers with."""

from dataclasses import dataclass, field
from pathlib import Path

OWN_SOURCE = "library"


@dataclass(frozen=True)
class Match:
    """One material in a ranked list."""

    name: str  # unique in the library: `info` and `thumbnail` take it
    score: float  # higher is closer
    confidence: float  # 0 to 1; below 0.5 means "no good match"
    material_class: str
    source: str  # "library" for the user's own, else the catalogue's vendor
    link: str | None  # the vendor's page, for a catalogue entry
    folder: Path | None  # where the files are, for the user's own
    offline: bool  # the files cannot be reached now
    tint: str | None = None  # "#rrggbb", which `export` takes: the photo's colour. None without a photo


@dataclass(frozen=True)
class MaterialInfo:
    """A material and how it was read. Catalogue entries have no files, so no root, folder or maps."""

    name: str
    material_class: str
    source: str
    link: str | None
    tags: tuple[str, ...]
    root: Path | None = None
    folder: Path | None = None
    offline: bool = False
    outdated: bool = False  # embedded by another model, so left out of searches until indexed again
    maps: dict[str, Path] = field(default_factory=dict)  # role to file, or to member inside a zip
    map_details: dict[str, str] = field(default_factory=dict)  # role to words such as "green channel"
    resolution: tuple[int, int] | None = None  # width and height of the colour map, in pixels
    physical_size: tuple[float, float] | None = None  # metres
    normal_convention: str | None = None  # "opengl" or "directx"; None without a normal map
    normal_origin: str | None = None  # "named", "inferred", "assumed" or "overridden"
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Root:
    """A folder that was added to the library."""

    path: Path  # where it is on this machine
    recorded_path: str  # where the machine that indexed it had it
    materials: int
    offline: bool


@dataclass(frozen=True)
class Skipped:
    """A file or folder that gave no material."""

    path: Path
    reason: str


@dataclass
class Report:
    """What an index run did. The lists of strings hold material names."""

    added: list[str] = field(default_factory=list)  # new to the library
    updated: list[str] = field(default_factory=list)  # embedded again: files, override or model changed
    reused: list[str] = field(default_factory=list)  # unchanged
    relinked: list[str] = field(default_factory=list)  # unchanged, and found in a new place
    removed: list[str] = field(default_factory=list)  # their files were deleted
    offline: list[str] = field(default_factory=list)  # their files cannot be reached; kept
    skipped: list[Skipped] = field(default_factory=list)
    embedded: int = 0  # how many went through the model; a copy of a known material does not
    device: str = "cpu"  # what the model ran on
    notes: list[str] = field(default_factory=list)  # sentences that the user should read
