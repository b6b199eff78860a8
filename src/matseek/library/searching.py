"""Searching a library: by photo, click, words or likeness."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from numbers import Real

import numpy as np

from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index import together
from matseek.index.filtering import EVERYTHING, Filter
from matseek.index.names import fold
from matseek.index.ranking import Query
from matseek.index.reader import Index
from matseek.index.results import Match
from matseek.library.browsing import Browser, check_count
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


class Finder(Browser):
    def __init__(self, own: Index, catalogues: Sequence[Index], encoder: Encoder) -> None:
        super().__init__(own, catalogues, encoder)
        self._method = cache(partial(load_method, encoder))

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
        canvas = Canvas(photo)  # first, so that a bad photo is refused before any download
        return self._method(method)(canvas)

    def load_selector(self, method: str = "material") -> None:
        """Do the slow work of the first selection now, downloads included."""
        self._method(method)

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
        """The materials that look most like the one named, which is left out, as its twins are."""
        self.check_search(k=k, only=only)
        info = self.info(name)
        name = info.name
        vectors = (index.vector(name, self._encoder.fingerprint) for index in self._indexes)
        vector = next((each for each in vectors if each is not None), None)
        if vector is None:
            raise MatseekError(f'Another model embedded "{name}". Run `matseek index` to embed it again.')
        matches = self._matches(self._encoder.like(vector), k + 1, only, self._encoder.confidence)
        others = (match for match in matches if fold(match.name) != fold(name))
        return [match for match in others if not self._own.repeats([info, match])][:k]

    def check_search(self, *, k: int = 5, only: Filter | None = None, color: float = 1.0) -> None:
        """Raise what any search would for these options or an empty library, before slow work."""
        check_count("k", k, 1)
        if not (isinstance(color, Real) and 0 <= float(color) <= 1):
            raise MatseekError(f"The colour weight must be a number from 0 to 1, not {color!r}.")
        self._checked(only)
        if not any(index.can_rank(self._encoder.fingerprint) for index in self._indexes):
            raise MatseekError(self.why_empty())

    def text_notices(self) -> list[str]:
        """As `notices`, for searches by words alone."""
        if self._looks is None:
            return ["No looks of words were learnt for this model, so only names and tags are searched."]
        return []

    @cached_property
    def _looks(self) -> Looks | None:
        return read_looks(self._encoder.model)

    def _matches(
        self, query: Query, k: int, only: Filter | None, confidence: Callable[[np.ndarray], np.ndarray]
    ) -> list[Match]:
        model = self._encoder.fingerprint
        best = together.rank(self._indexes, query, model, k, only or EVERYTHING)
        confidences = confidence(np.array([score for _, score in best]))
        return [
            Match(
                info.name, score, sure, info.material_class, info.source, info.link, info.folder, info.offline
            )
            for (info, score), sure in zip(best, confidences.tolist(), strict=True)
        ]
