"""What `matseek search` takes from each photo."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from matseek.errors import MatseekError

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

    from matseek.library import Library
    from matseek.photos.region import Region

Described = tuple["Region", dict[str, Any]]
Split = tuple["Image.Image", list["np.ndarray"]]  # a photo, and the masks of its parts


@dataclass(frozen=True)
class Regions:
    mask: str | None
    box: list[int] | None
    points: list[list[int]]
    exclude: list[list[int]]
    selector: str
    parts: bool

    def prepare(self, library: "Library") -> None:
        """Load the selector's model, so that a failure there is not blamed on each photo."""
        if self.points or self.parts:
            library.load_selector(self.selector)

    def of(self, library: "Library", photo: str) -> tuple[list[Described], Split | None]:
        """Each region with its JSON description; and, if the photo was split, how."""
        from matseek.photos.query import read_region
        from matseek.selection.parts import place_of

        if not self.points and not self.parts:
            described: dict[str, Any] = {"kind": "whole"}
            if self.mask is not None:
                described = {"kind": "mask", "mask": self.mask}
            elif self.box:
                described = {"kind": "box", "box": self.box}
            return [(read_region(photo, mask=self.mask, box=self.box), described)], None

        selector = library.selector(photo, method=self.selector)
        if self.points:
            mask = selector.select(self.points, self.exclude)
            described = {"kind": "point", **place_of(mask, selector.size)._asdict(), "point": self.points[0]}
            return [(selector.region(mask), described)], None
        masks = selector.parts()
        found = [
            (
                selector.region(mask),
                {"kind": "part", "part": number, **place_of(mask, selector.size)._asdict()},
            )
            for number, mask in enumerate(masks, 1)
        ]
        return found, (selector.picture, masks)


def parse_box(text: str | None) -> list[int] | None:
    if text is None:
        return None
    return [*map(round, _pixels("--box", text, 4, "four numbers, X0,Y0,X1,Y1, such as 40,30,360,280"))]


def parse_points(option: str, texts: list[str] | None) -> list[list[int]]:
    form = "two numbers, X,Y, such as 410,220"
    return [[*map(math.floor, _pixels(option, text, 2, form))] for text in texts or ()]


def _pixels(option: str, text: str, count: int, form: str) -> list[float]:
    """As typed, or as pasted from a program: 4,3 or (4, 3) or [4.5 3.0]."""
    from matseek.photos.query import refuse_fractions

    try:
        numbers = [*map(float, re.split(r"\s*[,;]\s*|\s+", re.sub(r"[][()]", " ", text).strip()))]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise MatseekError(f"{option} takes {form}, not {text}.")
    refuse_fractions(numbers, option.lstrip("-"))
    return numbers
