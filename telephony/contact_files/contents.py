"""What an address book holds, whichever format it came in."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from policy.errors import InvalidInputError
from telephony.contact_files import number_cells


class Card(NamedTuple):
    line: int
    name: str
    numbers: tuple[str, ...]
    note: str = ""


class Problem(NamedTuple):
    line: int
    message: str


class Contents(NamedTuple):
    cards: list[Card]
    problems: list[Problem]
    # Entries that simply have no phone number. One whose numbers cannot be read is among the problems.
    without_number: int
    # About the columns that were left out, or guessed.
    remarks: list[str]


class Entry(NamedTuple):
    """One contact, before its numbers are read."""

    line: int
    name: str
    # Each phone field as it was written, after its line.
    fields: list[tuple[int, str]]
    problems: list[Problem]
    # What else they may be asked for by: a nickname, a firm, a note.
    about: Sequence[str] = ()


def gather(entries: Iterable[Entry], region: str | None, remarks: Sequence[str] = ()) -> Contents:
    cards, problems, without_number = [], [], 0
    for entry in entries:
        found, wrong = [], list(entry.problems)
        for line, field in entry.fields:
            for piece in number_cells.pieces(field):
                try:
                    found.append(number_cells.number(piece, region))
                except InvalidInputError as error:
                    wrong.append(Problem(line, str(error)))
        if found:
            name = _one_line(entry.name) or found[0]
            note = ", ".join(dict.fromkeys(one for one in map(_one_line, entry.about) if one and one != name))
            cards.append(Card(entry.line, name, tuple(dict.fromkeys(found)), note))
        elif not wrong:
            without_number += 1
        problems += sorted(dict.fromkeys(wrong), key=lambda problem: problem.line)
    return Contents(cards, problems, without_number, list(remarks))


def _one_line(name: str) -> str:
    # A Mac writes accents as separate marks, which would not equal the name as it is typed.
    composed = unicodedata.normalize("NFC", name)
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u200b]", " ", composed).split())
