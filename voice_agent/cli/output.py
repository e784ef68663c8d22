"""Results as text. What users and models wrote is never taken for markup or terminal commands."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_json(data: object) -> str:
    from pydantic_core import to_jsonable_python  # noqa: PLC0415

    return json.dumps(to_jsonable_python(data), indent=2)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str = "") -> str:
    """Columns that line up. In a terminal the last one wraps; in a pipe each row is one line."""
    cells = [[printable(" ".join(str(cell).split())) for cell in row] for row in rows]
    if not cells:
        return if_empty
    if headings:
        cells.insert(0, [heading.upper() for heading in headings])
    widths = [max(len(row[column]) for row in cells) + 2 for column in range(len(cells[0]) - 1)]
    starts = ["".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)) for row in cells]
    return "\n".join(hanging(start, row[-1]) for start, row in zip(starts, cells, strict=True))


def hanging(start: str, text: str) -> str:
    width = shutil.get_terminal_size().columns - len(start)
    if not sys.stdout.isatty() or width < 30:
        return (start + text).rstrip()
    return (start + f"\n{' ' * len(start)}".join(textwrap.wrap(text, width))).rstrip()


def moment(at: datetime, time_zone: str) -> str:
    return f"{at.astimezone(ZoneInfo(time_zone)):%Y-%m-%d %H:%M:%S}"


def minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(max(0, round(seconds)), 60))
