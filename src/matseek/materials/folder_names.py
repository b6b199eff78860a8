"""Which folders are one place, and what that place is called."""

import re
from collections import defaultdict
from collections.abc import Iterable

from matseek.materials import rules
from matseek.materials.file_names import as_text, split_resolution, tidy, without_pixel_counts

Folder = tuple[str, ...]

_CONTAINER_SUFFIX = re.compile(r"(?<=.)\.(zip|blend|gltf|mtlx)$", re.I)
_FORMAT = re.compile(rules.FORMATS, re.I)


def _plain(name: str) -> str:
    return _CONTAINER_SUFFIX.sub("", as_text(name))


def _label(name: str) -> str:
    """A folder's name less resolution, format and engine; "" if it says nothing else."""
    if name in rules.WORKFLOW_FOLDERS:
        return ""
    label = tidy(split_resolution(_plain(name))[0].removesuffix("-bl"))
    return "" if _FORMAT.fullmatch(label) else label


def homes(folders: Iterable[Folder]) -> dict[Folder, Folder]:
    """The home of each folder. `Oak_1K`, `Oak_2K.zip` and `Oak/4K/PNG` all have the home `Oak`."""
    children: defaultdict[Folder, set[str]] = defaultdict(set)
    for folder in folders:
        for depth, name in enumerate(folder):
            children[folder[:depth]].add(name)
    found: dict[Folder, Folder] = {(): ()}
    for parent in sorted(children, key=len):
        labels = {name: _label(name) for name in children[parent]}
        shortened = without_pixel_counts(set(labels.values()))
        home = found[parent]
        for name, label in labels.items():
            label = shortened.get(label, label)
            # Unpacking `Oak.zip` often gives `Oak/Oak`, and the archive may hold either.
            repeated = parent and len(labels) == 1 and _plain(name) == _plain(parent[-1])
            found[(*parent, name)] = (*home, label) if label and not repeated else home
    return found


def without_generic_end(home: Folder) -> Folder:
    """`Oak` for `Oak/textures`."""
    while home and home[-1].lower() in rules.GENERIC_FOLDERS:
        home = home[:-1]
    return home


def telling_name(folder: Folder) -> str:
    """The name of the innermost folder that says more than `2K` or `textures`, or else of the outermost."""
    for name in reversed(folder):
        label = _label(name)
        if label and label.lower() not in rules.GENERIC_FOLDERS:
            return _plain(name)
    return _plain(folder[0])


def resolution_of(name: str) -> int | None:
    """The resolution in pixels that a folder's name states."""
    return int(name) if name in rules.PIXEL_COUNTS else split_resolution(_plain(name))[1]
