"""The half of a library that only reads: searching, browsing and looking up."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real

import numpy as np
from PIL import Image

from matseek.catalogue import left_behind
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index import together
from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.names import fold
from matseek.index.ranking import Query
from matseek.index.reader import Index
from matseek.index.results import Match, MaterialInfo
from matseek.materials.texture_set import TextureSet
from matseek.photos.opening import ImageSource
from matseek.photos.query import read_region
from matseek.photos.region import Region
from matseek.selection.canvas import Canvas, Points
from matseek.selection.methods import load_method
from matseek.selection.parts import Part, place_of
from matseek.selection.selector import Selector
from matseek.tint import suggested_tint
from matseek.words.looks import Looks, read_looks
from matseek.words.query import TextQuery


class Finder:
    """Answers from the user's index and, if there is one, the catalogue. `Library` builds on it."""

    def __init__(self, own: Index, catalogue: Index | None, encoder: Encoder) -> None:
        self.folder = own.folder
        self._own, self._catalogue, self._encoder = own, catalogue, encoder

    def search(
        self,
        photo: ImageSource,
        *,
        mask: ImageSource | None = None,
        box: Sequence[float] | None = None,
        point: Points | None = None,
        exclude: Points = (),
        selector: str = "material",
        k: int = 5,
        only: Filter | None = None,
        color: float = 1.0,
    ) -> list[Match]:
        """The `k` materials closest to a photo, or to a surface in it; best first.

        Args:
            point: An (x, y), or several: selects all of the material that is there.
            exclude: Points on materials to leave out of that selection.
            selector: "sam" selects the object under the points instead.
            only: What a material must be to be ranked at all.
            color: How much colour counts, from 1 down to 0 for "this pattern, in any colour".
        """
        if point is None and selector != "material":
            raise MatseekError(f'The selector "{selector}" needs a point on the surface.')
        if point is None and not len(exclude):
            return self.search_region(read_region(photo, mask=mask, box=box), k=k, only=only, color=color)
        if mask is not None or box is not None:
            raise MatseekError("Give a mask, a box or points, and only one of them.")
        self.check_search(k=k, only=only, color=color)
        selecting = self.selector(photo, method=selector)
        selection = selecting.select(() if point is None else point, exclude)
        return self.search_region(selecting.region(selection), k=k, only=only, color=color)

    def search_region(
        self, region: Region, *, k: int = 5, only: Filter | None = None, color: float = 1.0
    ) -> list[Match]:
        """As `search`, for a region that has been read already."""
        self.check_search(k=k, only=only, color=color)
        query, tint = self._encoder.embed_region(region, color=float(color)), suggested_tint(region)
        matches = self._matches(query, k, only, self._encoder.confidence)
        return [replace(match, tint=tint) for match in matches]

    def selector(self, photo: ImageSource, *, method: str = "material") -> Selector:
        """Look at a photo once, so that each click on it is quick. The method "sam" selects objects."""
        canvas = Canvas(photo)
        self.load_selector(method)
        return load_method(method)(canvas)

    def load_selector(self, method: str = "material") -> None:
        """Do the slow work of the first selection now, downloads included."""
        self._encoder.load()  # prepares the trunk, from the user's own copy of its weights if one is named
        load_method(method)

    def search_parts(
        self, photo: ImageSource, *, k: int = 5, only: Filter | None = None, color: float = 1.0
    ) -> list[Part]:
        """Split a photo into its materials, largest first, and search for each."""
        self.check_search(k=k, only=only, color=color)
        selector, parts = self.selector(photo), []
        for mask in selector.parts():
            matches = self.search_region(selector.region(mask), k=k, only=only, color=color)
            parts.append(Part(mask, *place_of(mask, selector.size), matches))
        return parts

    def search_text(self, words: str, *, k: int = 5, only: Filter | None = None) -> list[Match]:
        """The materials that words describe best, by their names, tags and looks. There may be none."""
        self.check_search(k=k, only=only)
        return self._matches(TextQuery(words, self._looks), k, only, lambda chances: chances)

    def search_like(self, name: str, *, k: int = 5, only: Filter | None = None) -> list[Match]:
        """The materials that look most like the one named, which is left out."""
        self.check_search(k=k, only=only)
        name = self.info(name).name
        vectors = (index.vector(name, self._encoder.fingerprint) for index in self._indexes)
        vector = next((each for each in vectors if each is not None), None)
        if vector is None:
            raise MatseekError(f'Another model embedded "{name}". Run `matseek index` to embed it again.')
        matches = self._matches(self._encoder.like(vector), k + 1, only, self._encoder.confidence)
        return [match for match in matches if fold(match.name) != fold(name)][:k]

    def browse(
        self, *, only: Filter | None = None, offset: int = 0, limit: int = 100
    ) -> tuple[int, list[MaterialInfo]]:
        """How many materials pass a filter, the catalogue's included, and a page of them by name."""
        _check_count("offset", offset, 0)
        _check_count("limit", limit, 0)
        model = self._encoder.fingerprint
        return together.page(self._own, self._catalogue, model, self._checked(only), int(offset), int(limit))

    def check_search(self, *, k: int = 5, only: Filter | None = None, color: float = 1.0) -> None:
        """Raise what any search would for these options or an empty library, before slow work."""
        _check_count("k", k, 1)
        if not (isinstance(color, Real) and 0 <= float(color) <= 1):
            raise MatseekError(f"The colour weight must be a number from 0 to 1, not {color!r}.")
        self._checked(only)
        if not any(index.can_rank(self._encoder.fingerprint) for index in self._indexes):
            empty = f"The library {self.folder} is empty: add textures with `matseek index FOLDER`."
            raise MatseekError(" ".join(self.notices()) or empty)

    def text_notices(self) -> list[str]:
        """As `notices`, for searches by words alone."""
        if self._looks is None:
            return ["No looks of words were learnt for this model, so only names and tags are searched."]
        return []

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

    @cached_property
    def _looks(self) -> Looks | None:
        return read_looks(self._encoder.model)

    def _checked(self, only: Filter | None) -> Filter:
        if only and only.material_class not in (None, *self.classes):
            choices = ", ".join(self.classes)
            raise MatseekError(f'There is no class "{only.material_class}". Choose from: {choices}.')
        return only or EVERYTHING

    def _matches(
        self, query: Query, k: int, only: Filter | None, confidence: Callable[[np.ndarray], np.ndarray]
    ) -> list[Match]:
        model = self._encoder.fingerprint
        best = together.rank(self._own, self._catalogue, query, model, k, only or EVERYTHING)
        confidences = confidence(np.array([score for _, score in best]))
        return [
            Match(
                info.name, score, sure, info.material_class, info.source, info.link, info.folder, info.offline
            )
            for (info, score), sure in zip(best, confidences.tolist(), strict=True)
        ]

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


def _check_count(name: str, value: int, least: int) -> None:
    if not isinstance(value, Integral) or value < least:
        raise MatseekError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
