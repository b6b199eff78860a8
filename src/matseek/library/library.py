"""Changing what a library holds, and writing its materials out.

These calls import the scanner and decoders when they run, so that a search starts without them.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from matseek.catalogue import open_catalogues
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.folders import default_library
from matseek.index.database import INDEX_FILE
from matseek.index.reader import Index
from matseek.index.results import MaterialInfo, Report, Root
from matseek.index.roots import absolute
from matseek.library.browsing import check_count
from matseek.library.searching import Finder
from matseek.materials.texture_set import NORMAL_CONVENTIONS
from matseek.progress import Progress, silent
from matseek.workers.pool import THREADS, Workers, cluster

if TYPE_CHECKING:
    from matseek.export import Export
    from matseek.export.options import SizeLike
    from matseek.vendors.getting import Download
    from matseek.vendors.syncing import Sync

StrPath = str | os.PathLike[str]

# Decoding takes most of a set's time, so several workers share a cluster's GPU.
_SETS_PER_GPU = 4


class Library(Finder):
    """The index in `folder`; without one, the user's default library and the built-in catalogue.

    Nothing is read until it is needed, and the folder is made when first written. Threads may share one.

    Args:
        model: A folder with a trained model, or DINOv2's weights, to use in place of the usual ones.
        mounts: Paths as the index records them, to where this machine has them.
        threads: The cores that one search uses; by default, all. Give 1 if you search from several threads.
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        *,
        model: StrPath | None = None,
        mounts: Mapping[str, StrPath] | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None:
            check_count("threads", threads, 1)
        home = absolute(default_library() if folder is None else _not_blank(folder))
        local_mounts = {os.fspath(recorded): absolute(local) for recorded, local in (mounts or {}).items()}
        self._model_folder = None if model is None else absolute(model)
        own = Index(home / INDEX_FILE, local_mounts)
        catalogues = open_catalogues(home) if folder is None else ()
        super().__init__(own, catalogues, Encoder(self._model_folder, threads=threads))

    def add(
        self,
        *folders: StrPath,
        prune: bool = False,
        device: str | None = None,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Index folders in place, or with none, every known root. Waits for any other run to end.

        Args:
            prune: Forget the missing sets that would be kept in case a drive is away.
            device: "cpu" or "cuda". By default, a large run on this machine uses CUDA when present.
            ray: The address of a running Ray cluster, or "auto", to read and embed on its nodes.
        """
        from matseek.index import editing
        from matseek.workers.devices import choose_device

        paths = [absolute(_not_blank(folder)) for folder in folders]
        place: AbstractContextManager[Workers]
        if ray is None:
            device = None if device is None else choose_device(device)
            place = nullcontext(THREADS)
        else:
            device = device or "cpu"
            place = cluster(ray, device, per_gpu=_SETS_PER_GPU)
        with place as workers:
            report = editing.add_folders(
                self._own,
                self._bulk_encoder,
                paths,
                prune=prune,
                progress=progress or silent,
                workers=workers,
                device=device,
            )
        report.notes += self._own_notices()
        return report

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

    def export(
        self,
        name: str,
        *,
        format: str,
        out: StrPath,
        resolution: str | None = None,
        surface: "SizeLike | None" = None,
        size: "SizeLike | None" = None,
        tint: str | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> "Export":
        """Write a material into the folder `out`, downloading it first if it is the catalogue's.

        Args:
            resolution: The most to write, such as "1k", and what to download. Else all at hand, or 2k.
            surface: The metres, a width or a width and height, that UVs from 0 to 1 cover. Else one tile.
            size: The metres that one tile covers, in place of what the material's files say.
            tint: The typical colour to give it, such as "#c08040" or a match's `tint`. Its pattern stays.
            overwrite: Replace files of the same name and another content, which is otherwise an error.
        """
        from matseek.export import export_material, parse_order

        order = parse_order(format, out, resolution=resolution, surface=surface, size=size, tint=tint)
        info = self.with_files(name, resolution=resolution, progress=progress)
        return export_material(info, self.texture_set(info.name), order, overwrite, progress or silent)

    def get(self, name: str, *, resolution: str = "2k", progress: Progress | None = None) -> "Download":
        """Download a material of ambientCG or Poly Haven into this library's folder, and index it."""
        from matseek.export.options import parse_resolution
        from matseek.vendors.getting import download

        downloads = self._own.downloads()
        catalogues, size = open_catalogues(self.folder), parse_resolution(resolution)
        got = download(downloads, catalogues, name, size, progress or silent)
        home, report = got.folder.parent, self.add(downloads, progress=progress)
        # It has the vendor's name, unless one of the user's own materials had taken that.
        names = [*report.added, *report.updated, *report.relinked, *report.reused]
        for owned in sorted(names, key=lambda each: not each.startswith(got.name)):
            if (folder := self.info(owned).folder) and folder.parent == home:
                return replace(got, name=owned)
        reasons = [skipped.reason for skipped in report.skipped if skipped.path.is_relative_to(home)]
        raise MatseekError(f"{home} could not be added to the library. {' '.join(reasons)}".strip())

    def to_download(self, name: str, resolution: str | None) -> tuple[str, int] | None:
        """The vendor's id and the size in K that an export at this resolution would download, if any."""
        from matseek.export.options import parse_resolution
        from matseek.vendors.getting import to_download

        size = None if resolution is None else parse_resolution(resolution)
        return to_download(self._own.downloads(), self.info(name), size)

    def with_files(self, name: str, *, resolution: str | None, progress: Progress | None) -> MaterialInfo:
        """A material whose files are at hand, downloaded now if need be."""
        if wanted := self.to_download(name, resolution):
            name = self.get(wanted[0], resolution=f"{wanted[1]}k", progress=progress).name
        if (info := self.info(name)).offline:
            raise MatseekError(
                f"The files of {info.name} cannot be reached: {info.folder}. Is the drive connected?"
            )
        return info

    def sync(self, *, vendors: Sequence[str] = (), progress: Progress | None = None) -> "Sync":
        """Make searchable what `vendors` ("ambientcg", "polyhaven"; else both) have added."""
        from matseek.vendors.syncing import sync_catalogue

        if not self._catalogues:
            raise MatseekError(
                f"Only the default library has a catalogue to sync, and {self.folder} is not it."
            )
        return sync_catalogue(self.folder, self._bulk_encoder, vendors, progress or silent)

    @cached_property
    def _bulk_encoder(self) -> Encoder:
        # A query is spread over the cores; indexing gives each material one.
        return Encoder(self._model_folder, threads=1)


def _not_blank(folder: StrPath) -> StrPath:
    # An unset shell variable must not come to mean the working directory.
    if not os.fspath(folder):
        raise MatseekError("A folder's name is empty.")
    return folder
