"""A searchable collection of materials."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any

from PIL import Image

from matseek.index.results import Match, MaterialInfo, Report, Root
from matseek.photos.region import Region

StrPath = str | PathLike[str]
Progress = Callable[[str, int, int], None]


class Library:
    """The index in `folder`; without one, the user's default library and the built-in catalogue.

    `mounts` maps paths recorded in the index to where this machine has them (`--mount OLD=NEW`).
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        *,
        model: StrPath | None = None,
        mounts: Mapping[str, StrPath] | None = None,
        progress: Progress | None = None,  # for the model's download on first use
    ) -> None:
        raise NotImplementedError

    def add(self, *folders: StrPath, prune: bool = False, progress: Progress | None = None) -> Report:
        """Index folders in place; with none, every known root.

        `prune` (`--prune`) forgets missing sets that would be kept as offline in a root that is present.
        """
        raise NotImplementedError

    def search(self, photo: Any, *, mask: Any = None, box: Any = None, k: int = 5) -> list[Match]:
        raise NotImplementedError

    def search_region(self, region: Region, *, k: int = 5) -> list[Match]:
        raise NotImplementedError

    def notices(self) -> list[str]:
        """What `search` and `list` should warn of, such as materials left out after a model change."""
        raise NotImplementedError

    def materials(self, *, catalogue: bool = False) -> list[MaterialInfo]:
        raise NotImplementedError

    def info(self, name: str) -> MaterialInfo:
        raise NotImplementedError

    def thumbnail(self, name: str) -> Image.Image:
        raise NotImplementedError

    def roots(self) -> list[Root]:
        raise NotImplementedError

    def remove_root(self, folder: StrPath) -> Report:
        raise NotImplementedError

    def relink_root(self, old: StrPath, new: StrPath, *, progress: Progress | None = None) -> Report:
        raise NotImplementedError

    def set_normal_convention(self, name: str, convention: str | None) -> MaterialInfo:
        """Override with "opengl" or "directx"; None takes the override back."""
        raise NotImplementedError
