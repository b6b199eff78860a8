"""The closing report of a command that changed a library."""

from dataclasses import asdict

from matseek.cli.output import print_json, print_line
from matseek.index.results import Report

_NAMES_SHOWN = 5


def print_report(report: Report, *, as_json: bool) -> None:
    if as_json:
        print_json({key: value for key, value in asdict(report).items() if key != "device"})
        return
    for skipped in report.skipped:
        print_line(f"Skipped {skipped.path}: {skipped.reason}", fg="yellow")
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
