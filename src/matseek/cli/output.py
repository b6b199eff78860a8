"""Lines, tables and JSON. Names and paths come from users' files, so none may drive the terminal."""

import errno
import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import typer

# Control characters, undecodable bytes of file names, and marks that reorder text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def print_line(text: str = "", *, err: bool = False, **style: Any) -> None:
    """One line, in a `typer.style` where it goes to a terminal."""
    _echo(_styled(printable(text), **style), err=err)


def print_swatch(text: str, color: str) -> None:
    """A line that, on a terminal, ends in a patch of the colour "#rrggbb"."""
    patch = _styled(" " * 6, bg=tuple(bytes.fromhex(color[1:]))) if sys.stdout.isatty() else ""
    _echo(f"{printable(text)} {patch}".rstrip())


def _echo(line: str, *, err: bool = False) -> None:
    try:
        typer.echo(line, err=err)
    except OSError as error:
        if error.errno == errno.EINVAL:  # Windows' word for a closed pipe
            raise BrokenPipeError(errno.EPIPE, error.strerror) from error
        raise


def _styled(text: str, **style: Any) -> str:
    return typer.style(text, **style) if style and not os.environ.get("NO_COLOR") else text


def print_error(message: str) -> None:
    print_line(f"Error: {message}", err=True, fg="red")


def print_warnings(messages: Iterable[str]) -> None:
    for message in messages:
        print_line(message, err=True, fg="yellow")


def print_json(record: Mapping[str, Any]) -> None:
    """One object on one line, in ASCII, which any console can carry."""
    _echo(json.dumps(record, default=os.fspath))


def record_of(result: Any, *, without: str = "") -> dict[str, Any]:
    """A dataclass's fields under their JSON names."""
    fields = asdict(result)
    return {"class" if key == "material_class" else key: fields[key] for key in fields if key != without}


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, right: Collection[str] = ()) -> None:
    """Aligned columns, with those named in `right` flush right.

    Nothing is wrapped or cut, so that a name can be copied and a row found with grep.
    """
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def aligned(line: Sequence[str]) -> str:
        cells = []
        for title, cell, width in zip(header, line, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if title in right else cell + padding)
        return "  ".join(cells).rstrip()

    print_line(aligned(lines[0]), dim=True)
    for line in lines[1:]:
        print_line(aligned(line))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
