"""Looking up and listing a library's materials."""

import io
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

from PIL import Image

from matseek.catalogue import left_behind
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index import together
from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.names import fold
from matseek.index.reader import Index
from matseek.index.results import MaterialInfo
from matseek.materials.texture_set import TextureSet


class Browser:
    """Answers from the user's index and, if there is one, the catalogue."""

    def __init__(self, own: Index, catalogue: Index | None, encoder: Encoder) -> None:
        self.folder = own.folder
        self._own, self._catalogue, self._encoder = own, catalogue, encoder

    def browse(
        self, *, only: Filter | None = None, offset: int = 0, limit: int = 100
    ) -> tuple[int, list[MaterialInfo]]:
        """How many materials pass a filter, the catalogue's included, and a page of them by name."""
        check_count("offset", offset, 0)
        check_count("limit", limit, 0)
        model = self._encoder.fingerprint
        return together.page(self._own, self._catalogue, model, self._checked(only), int(offset), int(limit))

    @property
    def classes(self) -> tuple[str, ...]:
        """The broad classes that a filter can name."""
        return self._encoder.model.classes

    def notices(self) -> list[str]:
        """What to tell a user beside results, such as that some materials are left out of them."""
        if self._catalogue is None and not self._own.database.exists():
            return [
                f"There is no library at {self.folder}: make one with `matseek index FOLDER --library DIR`."
            ]
        notices = self._own_notices()
        if self._catalogue and self._catalogue.count_outdated(self._encoder.fingerprint):
            notices.append("The built-in catalogue was made with another model, so it is not searched.")
        if self._catalogue and (lost := left_behind(self.folder)):
            notices.append(
                f"{len(lost):,} of the materials that were synced with another version of matseek are "
                "not searched. Run `matseek sync` to add them again."
            )
        return notices

    def materials(self, *, catalogue: bool = False, only: Filter | None = None) -> list[MaterialInfo]:
        """The user's materials by name, offline ones included; then, if asked for, the catalogue's."""
        model, only = self._encoder.fingerprint, self._checked(only)
        materials = self._own.materials(model, only)
        if catalogue and self._catalogue:
            listed = self._catalogue.materials(model, only)
            owned = self._own.among([fold(info.name) for info in listed])
            materials += [info for info in listed if fold(info.name) not in owned]
        return materials

    def info(self, name: str) -> MaterialInfo:
        """A material, and how it was read."""
        for index in self._indexes:
            if info := index.info(name, self._encoder.fingerprint):
                if others := self._own.namesakes(name):
                    return replace(info, notes=(*info.notes, f"not to be confused with {_some(others)}"))
                return info
        raise self._unknown(name)

    def thumbnail(self, name: str) -> Image.Image:
        """The material on a sphere, as RGBA. It is kept in the index, so offline ones have theirs."""
        for index in self._indexes:
            if webp := index.thumbnail(name):
                return Image.open(io.BytesIO(webp), formats=["WEBP"]).convert("RGBA")
        raise self._unknown(name)

    def texture_set(self, name: str) -> TextureSet:
        """Which file and channel holds each map of one of the user's materials, within its root."""
        if stored := self._own.texture_set(name):
            return stored
        raise MatseekError(f"{self.info(name).name} has no maps here until it is downloaded.")

    @property
    def _indexes(self) -> list[Index]:
        return [self._own, self._catalogue] if self._catalogue else [self._own]

    def _checked(self, only: Filter | None) -> Filter:
        if only and only.material_class not in (None, *self.classes):
            choices = ", ".join(self.classes)
            raise MatseekError(f'There is no class "{only.material_class}". Choose from: {choices}.')
        return only or EVERYTHING

    def _own_notices(self) -> list[str]:
        if count := self._own.count_outdated(self._encoder.fingerprint):
            return [
                f"Another model embedded {count} of the materials in {self.folder}, so they are not "
                "searched. Run `matseek index` with their drives connected to embed them again."
            ]
        return []

    def _unknown(self, name: str) -> MatseekError:
        others = self._own.namesakes(name)
        return MatseekError(f'No material is named "{name}".' + (f" Try {_some(others)}." if others else ""))


def check_count(name: str, value: int, least: int) -> None:
    if not isinstance(value, Integral) or value < least:
        raise MatseekError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
