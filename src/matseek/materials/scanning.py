"""Find the texture sets under a folder, from file names alone."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from matseek.materials.texture_set import ROLES, MapSource, TextureSet


class Skipped(NamedTuple):
    path: str  # relative to the root, with forward slashes
    reason: str


@dataclass
class Scan:
    sets: list[TextureSet] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # relative paths, "" for the root; also in `skipped`

    def may_hide(self, texture_set: TextureSet) -> bool:
        """Whether a set from an earlier scan lies where this one could not look, and so may still exist."""
        return any(
            not place or f"{source.path}/".startswith(f"{place}/")
            for place in self.unreadable
            for source in texture_set.maps.values()
        )


def scan(root: Path) -> Scan:
    """The sets under `root`. A root that is missing or cannot be listed is unreadable, not an error."""
    found = Scan()
    if not root.is_dir():
        found.unreadable.append("")
    for folder, _, names in os.walk(root):
        relative = Path(folder).relative_to(root)
        maps = {
            Path(name).stem: MapSource((relative / name).as_posix())
            for name in sorted(names)
            if Path(name).stem in ROLES
        }
        if "color" in maps:
            stats = [(s.path, (t := (root / s.path).stat()).st_size, t.st_mtime_ns) for s in maps.values()]
            signature = hashlib.sha256(repr(stats).encode()).hexdigest()[:32]
            found.sets.append(TextureSet(Path(folder).name, f"{relative.as_posix()}/", maps, signature))
    return found
