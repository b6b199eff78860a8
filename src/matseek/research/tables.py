"""Read the CSV files that people write by hand or save from a spreadsheet."""

import csv
from collections.abc import Sequence
from pathlib import Path

from matseek.errors import MatseekError

Row = dict[str, str]


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the first line that names the `required` columns, of which the first must be filled.

    Each row has all the columns asked for, trimmed; one that the file lacks is empty.
    """
    header, *rows = _from_header(path, required)
    if twice := [name for name in (*required, *optional) if header.count(name) > 1]:
        raise MatseekError(f"{path} has two columns named {twice[0]}.")
    table = []
    for cells in filter(any, rows):
        found = dict(zip(header, cells, strict=False))
        if not found.get(required[0]) or any(cells[len(header) :]):
            raise MatseekError(f"{path} has a row with no {required[0]}, or with too many cells: {cells}")
        table.append({name: found.get(name, "") for name in (*required, *optional)})
    if not table:
        raise MatseekError(f"{path} has no rows.")
    return table


def read_by_id(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Row]:
    """As `read_table`, for a table with a row for each material. Splits and classes come in lower case."""
    rows: dict[str, Row] = {}
    for row in read_table(path, ("id", *required), optional):
        row |= {name: row[name].lower() for name in row.keys() & {"split", "class"}}
        if rows.setdefault(row["id"], row) != row:
            raise MatseekError(f"{path} lists {row['id']} twice, differently.")
    return rows


def _from_header(path: Path, required: Sequence[str]) -> list[list[str]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        for start, line in enumerate(lines):
            # The separator that gives the most cells, as a lone required name would pass with any.
            header, separator = max(
                ((next(csv.reader([line], delimiter=each, skipinitialspace=True)), each) for each in ",;\t"),
                key=lambda found: len(found[0]),
            )
            if set(required) <= set(names := [cell.strip().lower() for cell in header]):
                rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
                return [names, *([cell.strip() for cell in row] for row in rows)]
    except UnicodeDecodeError as error:
        raise MatseekError(f"{path} is not in UTF-8. Save it as CSV UTF-8.") from error
    except (OSError, csv.Error) as error:
        raise MatseekError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    raise MatseekError(f"{path} needs a header with the columns {', '.join(required)}.")
