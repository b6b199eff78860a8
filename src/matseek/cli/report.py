"""The closing report of a command that changed a library."""

from collections import defaultdict

from matseek.cli.output import print_json, print_line, record_of
from matseek.index.results import Report, Skipped

_NAMES_SHOWN = 5


def print_report(report: Report, *, as_json: bool) -> None:
    if as_json:
        print_json(record_of(report, without="device"))
        return
    _print_skipped(report.skipped)
    for note in report.notes:
        print_line(note, fg="yellow")
    changes = (
        ("Added", report.added, "new"),
        ("Updated", report.updated, "files, settings or model changed"),
        ("Relinked", report.relinked, "found in a new place"),
        ("Removed", report.removed, "no longer in the library"),
        ("Offline", report.offline, "out of reach, and kept"),
    )
    for title, names, why in changes:
        if names:
            more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
            print_line(f"{title} ({why}): {', '.join(names[:_NAMES_SHOWN])}{more}")
    counts = [f"{len(names):,} {title.lower()}" for title, names, _ in changes if names or title == "Added"]
    counts += [f"{len(report.reused):,} reused unchanged", f"{len(report.skipped):,} skipped"]
    print_line(", ".join(counts) + ".", bold=True)


def _print_skipped(skipped: list[Skipped]) -> None:
    """Every path, but each reason once."""
    by_reason = defaultdict(list)
    for each in skipped:
        by_reason[each.reason].append(each.path)
    for reason, paths in by_reason.items():
        if paths[1:]:
            print_line(f"Skipped {len(paths):,}: {reason}", fg="yellow")
            for path in paths:
                print_line(f"  {path}")
        else:
            subject = "a set" if str(paths[0].parent) in reason else paths[0]  # it names the file at fault
            print_line(f"Skipped {subject}: {reason}", fg="yellow")
