"""vCard 2.1, 3.0 and 4.0.

vobject reads each property alone: given a whole card, it would lose the numbers over a damaged photo.
"""

import io
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from vobject.base import VObjectError, getLogicalLines, textLineToContentLine
from vobject.icalendar import stringToTextValues

from telephony.contact_files import labels
from telephony.contact_files.contents import Entry, Problem

_BEGIN = re.compile(r"^[ \t]*BEGIN: ?VCARD", re.I | re.M)
_END = re.compile(r"[ \t]*END: ?VCARD", re.I)
_WANTED = re.compile(r"(?:[\w-]+\.)?(?:TEL\b|(?:FN|N|ORG|NICKNAME|TITLE|NOTE|X-ABLABEL)[;:])", re.I)


class _Property(NamedTuple):
    line: int
    group: str
    name: str
    types: str
    value: str


def found_in(text: str) -> bool:
    begin = _BEGIN.search(text)
    # After an open quote, it is a card that someone pasted into a cell of a CSV file.
    return begin is not None and text.count('"', 0, begin.start()) % 2 == 0


def entries(text: str) -> Iterator[Entry]:
    # Files that were joined without a final line end have one card's END and the next BEGIN on one line.
    lines = [
        (number, part)
        for number, line in enumerate(text.split("\n"), 1)
        for part in re.split(r"(?i)(?<=END:VCARD)(?=BEGIN:)", line)
    ]
    start = 0
    for index, (_, line) in enumerate(lines):
        if _BEGIN.match(line):
            yield from _card(lines[start:index])
            start = index
        elif _END.match(line):
            yield from _card(lines[start : index + 1])
            start = index + 1
    yield from _card(lines[start:])


def _card(lines: list[tuple[int, str]]) -> Iterator[Entry]:
    filled = [(number, line) for number, line in lines if line.strip()]
    if not filled:
        return
    first = filled[0][0]
    properties, problems = _properties(lines)
    if not (_BEGIN.match(filled[0][1]) or properties or problems):
        return
    if not _END.match(filled[-1][1]):
        problems.append(
            Problem(first, "The card has no END:VCARD, so it may be cut short. Check its numbers.")
        )
    # An iPhone keeps a label of the owner's own in a second property of the same group.
    own_labels = {p.group: p.value for p in properties if p.group and p.name == "X-ABLABEL"}
    numbers = [(p, own_labels.get(p.group, "")) for p in properties if p.name == "TEL"]
    numbers.sort(key=lambda one: labels.is_pager(f"{one[0].types} {one[1]}"))
    called = _name(properties)
    firms = [" ".join(_components(p.value)).strip() for p in properties if p.name == "ORG"]
    # Phones often have a firm under a person's name, with its main number and nothing else.
    of_person = called.strip() not in firms and (bool(firms) or len(numbers) > 1)
    fields = [
        (p.line, _text(p.value))
        for p, label in numbers
        if all(labels.is_own(kind, of_person=of_person) for kind in (p.types, label))
    ]
    about = [
        " ".join(_components(p.value)) if name == "ORG" else _text(p.value)
        for name in ("NICKNAME", "ORG", "TITLE", "NOTE")
        for p in properties
        if p.name == name
    ]
    yield Entry(first, called, fields, problems, about)


def _properties(lines: list[tuple[int, str]]) -> tuple[list[_Property], list[Problem]]:
    properties, problems = [], []
    # Spaces after the `=` that continues a quoted-printable line would hide it.
    text = textwrap.dedent("\n".join(re.sub(r"=[ \t]+$", "=", line) for _, line in lines))
    for logical, position in getLogicalLines(io.StringIO(text), allowQP=True):
        if not _WANTED.match(logical):
            continue
        line = lines[position - 1][0]
        head, colon, value = logical.partition(":")
        try:
            # Names and parameters have no case, but vobject knows QUOTED-PRINTABLE in capitals only.
            parsed = textLineToContentLine(head.upper() + colon + value, line)
        except (VObjectError, ValueError, LookupError):
            problems.append(
                Problem(line, f"{logical[:80]!r} cannot be read. Correct it, or export the card again.")
            )
            continue
        types = " ".join([*parsed.params.get("TYPE", ()), *parsed.singletonparams])
        properties.append(_Property(line, parsed.group or "", parsed.name, types, parsed.value))
    return properties, problems


def _name(properties: list[_Property]) -> str:
    values = {p.name: p.value for p in reversed(properties) if p.value.strip("; ")}
    family, given, middle, *_ = [*_components(values.get("N", "")), "", ""]
    names = (
        _text(values.get("FN", "")),
        f"{given} {middle} {family}",
        " ".join(_components(values.get("ORG", ""))),
        _text(values.get("NICKNAME", "")),
    )
    return next((name for name in names if name.strip()), "")


def _components(value: str) -> list[str]:
    return [_text(part) for part in stringToTextValues(value, listSeparator=";", charList=";")]


def _text(value: str) -> str:
    return str(stringToTextValues(value, listSeparator=None)[0])
