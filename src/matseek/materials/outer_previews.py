"""Previews kept outside their set's folder: `Oak.png` beside `Oak_2K/`, or above `Oak/textures/`."""

from matseek.materials import rules
from matseek.materials.choosing import Draft
from matseek.materials.file_names import fold
from matseek.materials.files import Skipped


def without_outer_previews(drafts: list[Draft]) -> tuple[list[Draft], list[Skipped]]:
    outside = set()
    for draft in drafts:
        home, stem = draft.home, fold(draft.stem)
        while draft.named_by_word and home and fold(home[-1]) in (stem, *rules.GENERIC_FOLDERS):
            home = home[:-1]
            outside.add((home, stem))
    kept, previews = [], []
    for draft in drafts:
        if not draft.named_by_word and len(draft.maps) == 1 and (draft.home, fold(draft.stem)) in outside:
            previews.append(
                Skipped(draft.files["color"].shown, f"taken for a preview of the set {draft.stem}")
            )
        else:
            kept.append(draft)
    return kept, previews
