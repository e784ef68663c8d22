"""CSV, as Google Contacts, Outlook and spreadsheets write it."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

from knowledge.files import csv_text
from policy.errors import InvalidInputError
from telephony.contact_files import columns, labels, number_cells
from telephony.contact_files.columns import Layout, Role, cell
from telephony.contact_files.contents import Entry, Problem

# In a tie the rarer character wins: a comma is also found within names.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 60
# The sum of a column of telephone numbers can pass for one.
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt(?:summe|ergebnis)?|ergebnis):?", re.I)


class _Row(NamedTuple):
    line: int
    cells: list[str]
    problem: str = ""


def table(text: str) -> tuple[Layout, Iterator[tuple[Entry, Sequence[str]]]]:
    """Each entry comes with its row's cells."""
    lines = [f"{line}\n" for line in text.split("\n")]
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t ]*\n', lines[0], re.I):
        delimiter, lines[0] = declared[1], "\n"
    if not declared or delimiter == '"':
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(lines, candidate))
    rows = list(_rows(lines, delimiter))
    layout = columns.layout([row.cells for row in rows])
    if not layout.phones:
        raise InvalidInputError(
            "The file is not a vCard, and has no column of telephone numbers.",
            "Export the contacts as vCard, or as CSV with the columns Name and Phone.",
        )
    return layout, _entries(rows, layout, delimiter)


def _entries(rows: list[_Row], layout: Layout, delimiter: str) -> Iterator[tuple[Entry, Sequence[str]]]:
    for position, row in enumerate(rows):
        if position < layout.skipped:
            if any(map(number_cells.looks_like_numbers, row.cells)):
                message = f"{delimiter.join(row.cells)[:80]!r} is above the header. Move it below, if it is a contact."
                yield Entry(row.line, "", [], [Problem(row.line, message)]), ()
        elif row.problem:
            yield Entry(row.line, "", [], [Problem(row.line, row.problem)]), ()
        # Exports that were joined repeat their header.
        elif row.cells != layout.header:
            yield _entry(row, layout), row.cells


def _fit(lines: list[str], delimiter: str) -> tuple[int, int, int, bool]:
    """Higher for the delimiter that gives more known headings, and then more numbers in cells of their own."""
    rows = [row.cells for row in islice(_rows(lines, delimiter), _SAMPLE_ROWS)]
    layout = columns.layout(rows)
    known = sum(map(len, layout.columns.values())) if layout.header else 0
    clean = sum(number_cells.looks_like_numbers(text) for row in rows for text in row)
    mixed = sum(
        bool(re.search(r"(?:\d[ ().-]{0,2}){7}", text)) and not number_cells.looks_like_numbers(text)
        for row in rows
        for text in row
    )
    # Unsplit, `+12025550143,12` passes for a number too: one with keys to press after it.
    return known if known > 1 else 0, -mixed, clean, len(layout.header) > 1


def _rows(lines: list[str], delimiter: str) -> Iterator[_Row]:
    """The rows that hold anything."""
    for line, cells in csv_text.read(lines, delimiter):
        if cells is None:
            shown = lines[line - 1].strip()[:80]
            yield _Row(line, [], f"{shown!r} has an open quote or an overlong cell. Correct the row.")
        elif any(cells := [number_cells.unwrapped(text) for text in cells]):
            yield _Row(line, cells)


def _entry(row: _Row, layout: Layout) -> Entry:
    fields, problems = [], []
    person = _persons_name(row.cells, layout)
    name = person or _first(row.cells, layout, Role.STAND_IN)
    of_person = bool(person) and person != _first(row.cells, layout, Role.STAND_IN)
    for index in layout.phones if of_person else sorted([*layout.phones, *layout.switchboards]):
        own = _own_numbers(row.cells, index, layout, of_person=of_person)
        fields += [_with_codes(text, row.cells, layout) for text in own]
    if layout.header and (beyond := [text for text in row.cells[len(layout.header) :] if text]):
        if len(layout.header) - 1 in layout.phones and all(map(number_cells.looks_like_numbers, beyond)):
            fields += beyond
        else:
            message = (
                f"{beyond[0][:40]!r} is beyond the last column. Quote any cell that holds the separator."
            )
            problems.append(Problem(row.line, message))
    if _TOTAL.fullmatch(name) and not any(text.startswith(("+", "0")) for text in fields):
        message = (
            f"{name!r} looks like a row of sums. If it is a contact, write its number with the country code."
        )
        return Entry(row.line, name, [], [Problem(row.line, message)])
    if not problems and not any(fields):
        # A row that slipped by a column would otherwise pass for a contact without a number.
        named = [i for role in (Role.FULL, Role.FIRST, Role.LAST) for i in layout.columns[role]]
        for text in (cell(row.cells, index) for index in named):
            if re.search(r"(?:\d[ ().-]{0,2}){9}", text):
                problems.append(
                    Problem(row.line, f"{text[:80]!r} is in the name's column. Check the row's separators.")
                )
    about = [cell(row.cells, i) for role in (Role.STAND_IN, Role.NOTE) for i in layout.columns[role]]
    return Entry(row.line, name, [(row.line, text) for text in fields], problems, about)


def _own_numbers(cells: Sequence[str], index: int, layout: Layout, *, of_person: bool) -> list[str]:
    """Google's label stands before its numbers. In a sheet with one column of numbers it may stand anywhere."""
    beside = [i for i in layout.columns[Role.LABEL] if i == index - 1 or len(layout.phones) == 1]
    kinds = cell(cells, beside[0]).split(":::") if beside else [""]
    own = [labels.is_own(kind, of_person=of_person) for kind in kinds]
    values = cell(cells, index).split(":::")
    if len(own) != len(values):
        own = [any(own)] * len(values)
    return list(compress(values, own))


def _with_codes(text: str, cells: Sequence[str], layout: Layout) -> str:
    """Without the codes that have columns of their own, it would be read as a number of another place."""
    country, area = (_first(cells, layout, role) for role in (Role.COUNTRY_CODE, Role.AREA_CODE))
    code = re.fullmatch(r"'?(?:\+|00)?(\d{1,3})", country)
    if not (code or area):
        return text
    whole = []
    for piece in number_cells.pieces(text):
        if area and not piece.startswith(("+", "0", "(")) and len(re.sub(r"\D", "", piece)) < 9:
            piece = f"{area} {piece}"
        whole.append(f"+{code[1]} {piece}" if code and not piece.startswith(("+", "00")) else piece)
    return "\n".join(whole)


def _persons_name(cells: Sequence[str], layout: Layout) -> str:
    full, first, middle, particle, last, second_last = (
        _first(cells, layout, role)
        for role in (Role.FULL, Role.FIRST, Role.MIDDLE, Role.PARTICLE, Role.LAST, Role.SECOND_LAST)
    )
    has_first, has_last = (bool(layout.columns[role]) for role in (Role.FIRST, Role.LAST))
    # Beside `Vorname` alone, `Name` is the family name, and beside `Surname` alone it is the given one.
    if has_first and not has_last and not _is_part(first, full):
        full, last = "", full
    elif has_last and not has_first and not _is_part(last, full):
        full, first = "", full
    return full or " ".join(filter(None, (first, middle, particle, last, second_last)))


def _is_part(part: str, whole: str) -> bool:
    some, every = (labels.words(text).split() for text in (part, whole))
    return 0 < len(some) < len(every) and set(some) <= set(every)


def _first(cells: Sequence[str], layout: Layout, role: Role) -> str:
    return next(filter(None, (cell(cells, index) for index in layout.columns[role])), "")
