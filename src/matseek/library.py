"""A searchable collection of materials.

The calls that write import the scanner and decoders when they run, so that a search starts without them.
"""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral

import numpy as np
from PIL import Image

from matseek.catalogue import CATALOGUE_FILE
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.folders import default_library
from matseek.index.database import INDEX_FILE
from matseek.index.names import fold
from matseek.index.pool import Progress, silent
from matseek.index.reader import Index
from matseek.index.results import Match, MaterialInfo, Report, Root
from matseek.index.roots import absolute
from matseek.materials.texture_set import NORMAL_CONVENTIONS
from matseek.photos.opening import ImageSource
from matseek.photos.query import read_region
from matseek.photos.region import Region

StrPath = str | os.PathLike[str]


class Library:
    """The index in `folder`; without one, the user's default library and the built-in catalogue.

    Nothing is read until it is needed, and the folder is made when first written. Threads may share one.

    Args:
        model: A folder with a trained model, or DINOv2's weights, to use in place of the usual ones.
        mounts: Paths as the index records them, to where this machine has them.
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        *,
        model: StrPath | None = None,
        mounts: Mapping[str, StrPath] | None = None,
    ) -> None:
        self.folder = absolute(default_library() if folder is None else _not_blank(folder))
        local_mounts = {os.fspath(recorded): absolute(local) for recorded, local in (mounts or {}).items()}
        self._own = Index(self.folder / INDEX_FILE, local_mounts)
        self._catalogue = Index(CATALOGUE_FILE) if folder is None else None
        self._indexes = [self._own, self._catalogue] if self._catalogue else [self._own]
        self._model_folder = None if model is None else absolute(model)
        self._encoder = Encoder(self._model_folder)

    def add(self, *folders: StrPath, prune: bool = False, progress: Progress | None = None) -> Report:
        """Index folders in place, or with none, every known root. Waits for any other run to end.

        `prune` forgets the missing sets that would be kept in case a drive is away.
        """
        from matseek.index import editing

        paths = [absolute(_not_blank(folder)) for folder in folders]
        report = editing.add_folders(
            self._own, self._bulk_encoder, paths, prune=prune, progress=progress or silent
        )
        report.notes += self._own_notices()
        return report

    def search(
        self,
        photo: ImageSource,
        *,
        mask: ImageSource | None = None,
        box: Sequence[float] | None = None,
        k: int = 5,
    ) -> list[Match]:
        """The `k` materials closest to a photo, or to its part under a mask or in a box; best first."""
        return self.search_region(read_region(photo, mask=mask, box=box), k=k)

    def search_region(self, region: Region, *, k: int = 5) -> list[Match]:
        """As `search`, for a region that has been read already."""
        if not isinstance(k, Integral) or k < 1:
            raise MatseekError(f"k must be a whole number, 1 or more, not {k!r}.")
        model = self._encoder.fingerprint
        if not any(index.can_rank(model) for index in self._indexes):
            empty = f"The library {self.folder} is empty: add textures with `matseek index FOLDER`."
            raise MatseekError(" ".join(self.notices()) or empty)
        query = self._encoder.embed_region(region)
        ranked = self._own.nearest(query, model, k) + self._nearest_in_catalogue(query, model, k)
        best = sorted(ranked, key=lambda entry: -entry[1])[:k]
        confidences = self._encoder.confidence(np.array([score for _, score in best], np.float32))
        return [
            Match(
                info.name, score, sure, info.material_class, info.source, info.link, info.folder, info.offline
            )
            for (info, score), sure in zip(best, confidences.tolist(), strict=True)
        ]

    def notices(self) -> list[str]:
        """What to tell a user beside results, such as that some materials are left out of them."""
        if self._catalogue is None and not self._own.database.exists():
            return [
                f"There is no library at {self.folder}: make one with `matseek index FOLDER --library DIR`."
            ]
        notices = self._own_notices()
        if self._catalogue and self._catalogue.count_outdated(self._encoder.fingerprint):
            notices.append("The built-in catalogue was made with another model, so it is not searched.")
        return notices

    def materials(self, *, catalogue: bool = False) -> list[MaterialInfo]:
        """The user's materials by name, offline ones included; then, if asked for, the catalogue's."""
        materials = self._own.materials(self._encoder.fingerprint)
        if catalogue and self._catalogue:
            owned = {fold(info.name) for info in materials}
            listed = self._catalogue.materials(self._encoder.fingerprint)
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

    def roots(self) -> list[Root]:
        """The folders that the user's materials are in."""
        return self._own.roots()

    def remove_root(self, folder: StrPath) -> Report:
        """Forget a root and its materials. Their files are not touched."""
        from matseek.index import editing

        return editing.remove_root(self._own, _not_blank(folder))

    def relink_root(self, old: StrPath, new: StrPath, *, progress: Progress | None = None) -> Report:
        """Use the copy at `new` in place of the root `old`, embedding only the sets that differ."""
        from matseek.index import editing

        return editing.relink_root(
            self._own, self._bulk_encoder, _not_blank(old), absolute(_not_blank(new)), progress or silent
        )

    def set_normal_convention(self, name: str, convention: str | None) -> MaterialInfo:
        """Say that a material's normal map is "opengl" or "directx". None takes that back."""
        from matseek.index import editing

        if convention is not None and convention not in NORMAL_CONVENTIONS:
            raise MatseekError(f'The normal convention must be "opengl" or "directx", not "{convention}".')
        if "normal" not in self.info(name).maps:
            raise MatseekError(f'"{name}" has no normal map in this library.')
        editing.override_normal(self._own, self._bulk_encoder, name, convention)
        return self.info(name)

    @cached_property
    def _bulk_encoder(self) -> Encoder:
        # A query is spread over the cores; indexing gives each material one.
        return Encoder(self._model_folder, threads=1)

    def _nearest_in_catalogue(
        self, query: np.ndarray, model: str, k: int
    ) -> list[tuple[MaterialInfo, float]]:
        """At least the best `k` catalogue entries of which the user has no copy."""
        asked = k
        while self._catalogue:
            ranked = self._catalogue.nearest(query, model, asked)
            owned = self._own.ranked_among((info.name for info, _ in ranked), model)
            if len(ranked) - len(owned) >= k or len(ranked) < asked:
                return [(info, score) for info, score in ranked if info.name not in owned]
            asked *= 4
        return []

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


def _not_blank(folder: StrPath) -> StrPath:
    # An unset shell variable must not come to mean the working directory.
    if not os.fspath(folder):
        raise MatseekError("A folder's name is empty.")
    return folder


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
