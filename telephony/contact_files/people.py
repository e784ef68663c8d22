"""People to ring, from a sheet whose other columns are their variables, or from vCards."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from knowledge.text import NAME_CHARACTERS
from policy.errors import InvalidInputError
from policy.words import folded
from telephony.contact_files import columns, plain_text, sheets, vcards
from telephony.contact_files.columns import Layout
from telephony.contact_files.contents import Entry, gather


class Row(NamedTuple):
    # To put before a problem, such as "Line 3: ".
    where: str
    # A number, or a contact.
    to: str
    name: str | None
    variables: dict[str, str]


def read(text: str, region: str, wanted: Sequence[str]) -> tuple[list[Row], list[str]]:
    """Those who could be read, and the problems of the others.

    Only the `wanted` variables are taken, since a sheet's other columns may hold what no call should be told.
    """
    rows, problems = [], []
    for entry, values in _entries(plain_text(text), wanted):
        contents, where = gather([entry], region), f"Line {entry.line}: "
        if contents.problems or not contents.cards:
            wrong = [f"Line {line}: {message}" for line, message in contents.problems]
            problems += wrong or [f"{where}It has no number. Give one, or remove it."]
            continue
        [card] = contents.cards
        name = "".join(filter(str.isprintable, card.name))[:NAME_CHARACTERS]
        rows.append(Row(where, card.numbers[0], None if name == card.numbers[0] else name, values))
    return rows, problems


def _entries(text: str, wanted: Sequence[str]) -> Iterator[tuple[Entry, dict[str, str]]]:
    if vcards.found_in(text):
        yield from ((entry, {}) for entry in vcards.entries(text))
        return
    layout, rows = sheets.table(text)
    places = _places(layout, wanted)
    # An address book must have names somewhere. Here a column of words may as well be the weekday.
    named = not layout.header or columns.has_name_heading(layout)
    for entry, cells in rows:
        values = {name: value for name, at in places.items() if (value := columns.cell(cells, at))}
        yield entry if named else entry._replace(name=""), values


def _places(layout: Layout, wanted: Sequence[str]) -> dict[str, int]:
    """The column "Due date" is `{{due_date}}`."""
    headings, places = list(map(_plain, layout.header)), {}
    for name in wanted:
        if headings.count(_plain(name)) > 1:
            raise InvalidInputError(f"Several columns are headed {name}.", "Rename all but one.")
        if _plain(name) in headings:
            places[name] = headings.index(_plain(name))
    return places


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", folded(heading))
