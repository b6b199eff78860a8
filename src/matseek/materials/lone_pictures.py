"""Pictures with no map word that are no textures: a set's preview, a reference photo or an HDRI."""

from contextlib import suppress
from pathlib import Path

from matseek.errors import MatseekError
from matseek.materials import rules
from matseek.materials.choosing import Draft
from matseek.materials.decoding import stored_size
from matseek.materials.file_names import fold
from matseek.materials.files import Skipped
from matseek.materials.folder_names import Folder


def without_lone_pictures(root: Path, drafts: list[Draft]) -> tuple[list[Draft], list[Skipped]]:
    outside = set()  # where a preview may be: `Oak.png` beside `Oak_2K/`, or above `Oak/textures/`
    for draft in drafts:
        home, stem = draft.home, fold(draft.stem)
        while draft.named_by_word and home and fold(home[-1]) in (stem, *rules.GENERIC_FOLDERS):
            home = home[:-1]
            outside.add((home, stem))
    kept, skipped = [], []
    for draft in drafts:
        if not draft.named_by_word and len(draft.maps) == 1 and (reason := _why_not(root, draft, outside)):
            skipped.append(Skipped(draft.files["color"].shown, reason))
        else:
            kept.append(draft)
    return kept, skipped


def _why_not(root: Path, draft: Draft, outside: set[tuple[Folder, str]]) -> str | None:
    file = draft.files["color"]
    if (draft.home, fold(draft.stem)) in outside:
        return f"taken for a preview of the set {draft.stem}"
    if folder := next((name for name in file.folder if rules.PICTURE_FOLDER.fullmatch(name.lower())), None):
        return f'a lone picture in "{folder}"; if those are textures, index that folder itself'
    if file.suffix == "exr" and not file.member:
        with suppress(MatseekError):  # met again, and reported, when the set is read
            width, height = stored_size(root, draft.maps["color"])
            if width == 2 * height:
                return "taken for an HDRI; if it is a texture, end its name in _color"
    return None
