"""Narrow a search or a listing by class, source and resolution."""

from dataclasses import dataclass
from numbers import Integral

from matseek.errors import MatseekError

SOURCES = ("library", "ambientCG", "Poly Haven")


@dataclass(frozen=True)
class Filter:
    """What a material must be to be listed. A field that is None lets all through."""

    material_class: str | None = None
    source: str | None = None  # one of SOURCES, in any case, with or without its space
    min_resolution: int | None = None  # pixels along the colour map's longer side

    def __post_init__(self) -> None:
        if self.material_class is not None:
            object.__setattr__(self, "material_class", _plain(self.material_class))
        if self.source is not None:
            sources = {_plain(source): source for source in SOURCES}
            if _plain(self.source) not in sources:
                raise MatseekError(f'There is no source "{self.source}". Choose from: {", ".join(SOURCES)}.')
            object.__setattr__(self, "source", sources[_plain(self.source)])
        pixels = self.min_resolution
        if pixels is not None and not (isinstance(pixels, Integral) and 0 <= pixels < 2**31):
            raise MatseekError(f"The minimum resolution must be a number of pixels, not {pixels!r}.")

    def condition(self) -> tuple[str, list[str | int]]:
        """As SQL on the materials table, with its parameters."""
        tests: dict[str, str | int | None] = {
            "class = ?": self.material_class,
            "source = ?": self.source,
            "resolution >= ?": self.min_resolution and int(self.min_resolution),
        }
        given = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(given) or "TRUE", list(given.values())


EVERYTHING = Filter()


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, str(text).casefold()))
