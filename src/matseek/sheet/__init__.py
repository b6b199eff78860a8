"""A picture of each searched region beside its matches' spheres."""

import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from matseek.errors import MatseekError
from matseek.index.results import Match
from matseek.photos.region import Region
from matseek.sheet.cards import overview_card, search_card, stacked

MAX_PHOTOS = 100
MAX_PHOTOS_IN_PARTS = 8

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_SIGNATURE = "matseek sheet"


class Sheet:
    """A sheet to be saved at `path`, which is checked at once. It replaces no file but an earlier sheet."""

    def __init__(
        self, path: Path, *, photos: Sequence[str], mask: str | None = None, in_parts: bool = False
    ) -> None:
        path = Path(os.path.expanduser(path))  # noqa: PTH111 (cannot raise)
        if path.suffix.lower() not in _FORMATS:
            raise MatseekError(f"The sheet's name must end in .png or .jpg: {path}")
        if len(photos) > (limit := MAX_PHOTOS_IN_PARTS if in_parts else MAX_PHOTOS):
            raise MatseekError(
                f"A sheet holds at most {limit} photos{' in parts' * in_parts}, not {len(photos)}."
            )
        if not path.parent.is_dir():
            raise MatseekError(f"Cannot write the sheet {path}: there is no folder {path.parent}.")
        if path.exists():
            inputs = [Path(name) for name in (*photos, mask) if name]
            if any(each.exists() and path.samefile(each) for each in inputs):
                raise MatseekError(f"The sheet would overwrite {path}, an input of this search.")
            if not _is_replaceable(path):
                raise MatseekError(f"The sheet would overwrite {path}, which is not an earlier sheet.")
        self._path = path
        self._cards: list[Image.Image] = []

    def add(
        self,
        title: str,
        subject: Region | Image.Image | None,
        matches: Sequence[Match],
        thumbnail: Callable[[str], Image.Image],
        *,
        part: int | None = None,
    ) -> None:
        """A card for one search. `part` is the subject's number in the overview above it."""
        self._cards.append(search_card(title, subject, matches, thumbnail, part))

    def add_overview(self, title: str, photo: Image.Image, masks: Sequence[np.ndarray]) -> None:
        """A photo, and beside it its parts in the colours of the cards that follow."""
        self._cards.append(overview_card(title, photo, masks))

    def save(self) -> None:
        exif = Image.Exif()
        exif[ExifTags.Base.Software] = _SIGNATURE
        encoded = io.BytesIO()
        stacked(self._cards).save(encoded, _FORMATS[self._path.suffix.lower()], exif=exif, quality=92)
        try:
            self._path.write_bytes(encoded.getvalue())
        except OSError as error:
            raise MatseekError(f"Cannot write the sheet {self._path}: {error.strerror}.") from error


def _is_replaceable(path: Path) -> bool:
    """Whether a file is empty or a sheet: `--sheet *.jpg` must not cost the first photo."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256)  # both formats put the EXIF data first
    return not start or _SIGNATURE.encode() in start
