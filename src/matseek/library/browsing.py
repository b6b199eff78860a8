"""Looking up and listing a library's materials."""

import io
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

from PIL import Image

from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index import together
from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.reader import Index
from matseek.index.results import MaterialInfo
from matseek.materials.texture_set import TextureSet


class Browser:
    """Answers from the user's index and, if there are any, the built-in and the synced catalogue."""

    def __init__(self, own: Index, catalogues: Sequence[Index], encoder: Encoder) -> None:
        self.folder = own.folder
        self._own, self._catalogues, self._encoder = own, catalogues, encoder

    def browse(
        self, *, only: Filter | None = None, offset: int = 0, limit: int = 100
    ) -> tuple[int, list[MaterialInfo]]:
        """How many materials pass a filter, the catalogue's included, and a page of them by name."""
        check_count("offset", offset, 0)
        check_count("limit", limit, 0)
        model = self._encoder.fingerprint
        return together.page(self._indexes, model, self._checked(only), int(offset), int(limit))

    @property
    def classes(self) -> tuple[str, ...]:
        """The broad classes that a filter can name."""
        return self._encoder.model.classes

    def notices(self) -> list[str]:
        """What to tell a user beside results, such as that some materials are left out of them."""
        if self._is_absent:
            return [
                f"There is no library at {self.folder}: make one with `matseek index FOLDER --library DIR`."
            ]
        return self._own_notices() + (self._catalogue_notices() if self._catalogues else [])

    def why_empty(self) -> str:
        """What to tell a user who is shown nothing."""
        command = "matseek index FOLDER" + ("" if self._catalogues else " --library DIR")
        return (
            " ".join(self.notices()) or f"The library {self.folder} is empty: add textures with `{command}`."
        )

    def materials(self, *, catalogue: bool = False, only: Filter | None = None) -> list[MaterialInfo]:
        """The user's materials by name, offline ones included; then, if asked for, the catalogue's."""
        model, only = self._encoder.fingerprint, self._checked(only)
        listed = together.catalogue_entries(self._indexes, model, only) if catalogue else []
        return self._own.materials(model, only) + listed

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
        return [self._own, *(index for index in self._catalogues if index.database.exists())]

    @property
    def _is_absent(self) -> bool:
        return not self._catalogues and not self._own.database.exists()

    def _checked(self, only: Filter | None) -> Filter:
        if only and only.material_class not in (None, *self.classes):
            choices = ", ".join(self.classes)
            raise MatseekError(f'There is no class "{only.material_class}". Choose from: {choices}.')
        return only or EVERYTHING

    def _own_notices(self) -> list[str]:
        if count := self._own.count_outdated(self._encoder.fingerprint):
            return [
                f"Another model embedded {count} of the materials in {self.folder}, so they are not "
                "searched. Use that model, or embed them again: run `matseek index` without a folder, "
                "with their drives connected."
            ]
        return []

    def _catalogue_notices(self) -> list[str]:
        model, (built_in, synced) = self._encoder.fingerprint, self._catalogues
        if built_in.count_outdated(model):
            return ["The built-in catalogue was made with another model, so it is not searched."]
        if synced.database.exists() and synced.count_outdated(model):
            return ["Materials synced with an earlier model are not searched until you run `matseek sync`."]
        return []

    def _unknown(self, name: str) -> MatseekError:
        message = f'No material is named "{name}".'
        if self._is_absent:
            return MatseekError(f"{message} {self.why_empty()}")
        others = self._own.namesakes(name)
        return MatseekError(message + (f" Try {_some(others)}." if others else ""))


def check_count(name: str, value: int, least: int) -> None:
    if not isinstance(value, Integral) or value < least:
        raise MatseekError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
