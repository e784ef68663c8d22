"""CSV: read leniently, and written so that a spreadsheet shows its cells as text and never runs them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

# Without it, Excel does not read a file as UTF-8.
BOM = "\ufeff"
_FORMULA = re.compile(r"^(?=[\s']*[=+\-@])")


def written(rows: Iterable[Iterable[object]]) -> str:
    # Quoted, since a spreadsheet that also splits at semicolons would find a new cell inside a text.
    csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
        ["" if cell is None else _FORMULA.sub("'", str(cell)) for cell in row] for row in rows
    )
    return file.getvalue()


def read(lines: Sequence[str], delimiter: str, start: int = 0) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its line's number; None for one that cannot be read.

    An open quote costs its own line, and not all that follow.
    """
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        cells: list[str] | None
        try:
            cells, taken = next(reader), reader.line_num
        except csv.Error:
            cells, taken = _leniently(lines[start], delimiter), 1
        yield start + 1, cells
        start += taken


def _leniently(line: str, delimiter: str) -> list[str] | None:
    """For a space after the closing quote, or quotes inside a cell that begins with one."""
    if line.count('"') % 2:
        return None
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return None
