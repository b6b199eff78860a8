"""Find the texture sets under a folder, from file names, side-cars and headers. No pixels are decoded."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from matseek.materials import rules
from matseek.materials.choosing import Draft, choose_maps
from matseek.materials.copies import without_copies
from matseek.materials.description import size_in_metres
from matseek.materials.file_names import parse_name
from matseek.materials.files import File, Skipped
from matseek.materials.folder_names import Folder, homes, telling_name
from matseek.materials.grouping import Look, group
from matseek.materials.interpreting import interpret
from matseek.materials.lone_pictures import without_lone_pictures
from matseek.materials.role_folders import Places, join_role_folders
from matseek.materials.sidecars import apply_sidecars
from matseek.materials.texture_set import TextureSet
from matseek.materials.walking import walk

__all__ = ["Scan", "Skipped", "scan"]

_FIRST_TILE = re.compile(r"[_. -]1001[_.]")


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
    listing = walk(root)
    home_of = homes({file.folder for file in listing.files})
    images, sidecars, unread = [], [], []
    for file in listing.files:
        if (suffix := file.suffix) in rules.SIDECAR_SUFFIXES:
            sidecars.append(file)
        elif suffix in rules.IMAGE_SUFFIXES and not rules.MESH_FILE.match(file.name):
            images.append(file)
        else:
            unread.append(file)
    drafts, skipped = _draft_sets(root.resolve().parts[-2:], images, home_of)
    if sidecars:
        drafts, bad_sidecars = apply_sidecars(root, sidecars, images, home_of, drafts)
        used = {file.shown for draft in drafts for file in draft.files.values()}
        skipped = [item for item in skipped if item.path not in used] + bad_sidecars
    drafts, pictures = without_lone_pictures(root, without_copies(root, drafts))
    # `oak.psd` beside `oak.jpg` is its source, and no loss.
    read = {file.shown.rpartition(".")[0] for file in images} if unread else ()
    lost = (file for file in unread if file.shown.rpartition(".")[0] not in read)
    skipped += pictures + [Skipped(file.shown, _why_unread(file)) for file in lost]
    return Scan(
        sorted(map(_finish, drafts), key=lambda texture_set: texture_set.key),
        sorted(skipped + listing.skipped + listing.unreadable),
        [item.path for item in listing.unreadable],
    )


def _why_unread(file: File) -> str:
    if file.suffix in rules.IMAGE_SUFFIXES:
        return "belongs to a mesh"
    if file.suffix == "zip":
        return "an archive inside an archive; unpack the outer one"
    return f".{file.suffix} files are not read"


def _draft_sets(
    above: Folder, images: list[File], home_of: dict[Folder, Folder]
) -> tuple[list[Draft], list[Skipped]]:
    """`above` is the end of the root's own path, which names a set that lies right in it."""
    tiled = {file.folder for file in images if _FIRST_TILE.search(file.name)}
    places: Places = defaultdict(list)
    for file in images:
        places[home_of[file.folder]].append((file, parse_name(file.name, among_tiles=file.folder in tiled)))
    join_role_folders(places)
    drafts, skipped = [], []
    for home, names in places.items():
        if not names:
            continue
        place = telling_name((*above, *names[0][0].folder))
        looks, strays = group(interpret(names), place)
        skipped += strays
        for look in looks:
            stem = _stem(look, above, home)
            name = f"{stem}_{look.variant}" if look.variant else stem
            draft = Draft(
                f"{name} {look.copy}" if look.copy else name, stem, "/".join((*home, look.key)), home
            )
            choose_maps(look, draft)
            draft.physical_size = _size_in_name(stem)
            drafts.append(draft)
    return drafts, skipped


def _stem(look: Look, above: Folder, home: Folder) -> str:
    if look.stem:
        prefix = rules.ENGINE_PREFIX.match(look.stem)
        return look.stem[prefix.end() :] if prefix else look.stem
    names = {telling_name((*above, *image.file.folder)) for image in look.images}
    return names.pop() if len(names) == 1 else telling_name((*above, *home))


def _size_in_name(stem: str) -> tuple[float, float] | None:
    size = rules.SIZE_IN_NAME.search(stem)
    if size and (size[3] or rules.SIZE_WITHOUT_UNIT.match(stem)):
        return size_in_metres(size[1], size[2], size[3] or "m")
    return None


def _finish(draft: Draft) -> TextureSet:
    specular_workflow = draft.specular_workflow and "specular" in draft.maps and "metalness" not in draft.maps
    state = (
        [(role, *vars(draft.maps[role]).values(), f.size, f.stamp) for role, f in draft.files.items()],
        specular_workflow,
        draft.tags,
        draft.physical_size,
    )
    return TextureSet(
        name=draft.name,
        key=draft.key,
        maps=draft.maps,
        signature=hashlib.sha256(ascii(state).encode()).hexdigest()[:32],
        tags=draft.tags,
        physical_size=draft.physical_size,
        specular_workflow=specular_workflow,
        usual_convention=draft.usual_convention,
        notes=tuple(dict.fromkeys(draft.notes)),
        finer=draft.finer,
        finer_side=draft.finer_side,
    )
