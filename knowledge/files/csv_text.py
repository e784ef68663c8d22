"""CSV whose cells a spreadsheet shows as text, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

# Without it, Excel does not read a file as UTF-8.
BOM = "\ufeff"
_FORMULA = re.compile(r"^(?=[\s']*[=+\-@])")


def written(rows: Iterable[Iterable[object]]) -> str:
    # Quoted, since a spreadsheet that also splits at semicolons would find a new cell inside a text.
    csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
        ["" if cell is None else _FORMULA.sub("'", str(cell)) for cell in row] for row in rows
    )
    return file.getvalue()
