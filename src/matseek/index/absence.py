"""Tell materials that were deleted from those that are only out of reach. In doubt, keep them."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from matseek.index.roots import reachable, shows_nothing
from matseek.index.survey import Known, Survey

# Up to this many missing sets pass for deleted, in a root that is otherwise recognised.
_FEW = 10


@dataclass
class Absences:
    deleted: list[Known] = field(default_factory=list)
    unreachable: list[Known] = field(default_factory=list)  # the scan could not look; judged again next time
    held: list[Known] = field(default_factory=list)  # kept until they return, or are pruned
    note: str | None = None


def judge_absences(survey: Survey, *, prune: bool) -> Absences:
    root, missing = survey.root.path, list(survey.missing.values())
    if not missing:
        return Absences()
    if survey.empty:
        state = "shows no textures" if reachable(root) else "is missing"
        note = (
            f"{root} {state}. Its materials are kept as offline; remove the root if they are gone for good."
        )
        return Absences(unreachable=missing, note=note)

    absences = Absences()
    by_last_trace: dict[Path, list[Known]] = defaultdict(list)
    last_trace = cache(_last_trace)
    for known in missing:
        if known.id in survey.hidden:
            absences.unreachable.append(known)
        elif known.held and not prune:
            absences.held.append(known)
        else:
            by_last_trace[last_trace(known.location(root).parent)].append(known)

    recognised = _recognises_root(survey, sum(map(len, by_last_trace.values())))
    for trace, gone in by_last_trace.items():
        like_a_mount_point = len(gone) > _FEW and shows_nothing(trace)
        doubtful = like_a_mount_point or not recognised
        (absences.held if doubtful and not prune else absences.deleted).extend(gone)
    if absences.held:
        absences.note = (
            f"{root} lacks {len(absences.held)} of its materials, as if a drive were away or another in its "
            "place. They are kept as offline; index with --prune if they were deleted."
        )
    return absences


def _recognises_root(survey: Survey, gone: int) -> bool:
    """Whether this looks like the root that was last indexed, and not another drive at its path."""
    # Held materials do not vouch for it: their return means that the drives were swapped back.
    stayed = [
        found.intact
        for found in survey.found
        if found.known and found.known.root == survey.root.id and not found.known.held
    ]
    return gone <= len(stayed) or (gone <= _FEW and any(stayed))


def _last_trace(folder: Path) -> Path:
    """The innermost part of a path that is still there."""
    return next((path for path in [folder, *folder.parents] if reachable(path)), folder)
