"""Which columns of a sheet hold names and numbers: by the header where it says so, and else by content."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from telephony.contact_files import number_cells

Rows = Sequence[Sequence[str]]


class Role(Enum):
    """Each value matches a heading in lower case, without accents and punctuation. The first match counts."""

    OTHER = r".*(?:phonetic|yomi|mail|telex|\bext\b|extension|durchwahl|\bid\b|\bzip\b|postal|\bplz\b|birth|geburt).*"
    NOTE = r"notes?|notiz(?:en)?|comments?|bemerkung(?:en)?"
    COUNTRY_CODE = r"(?:phone )?(?:country|dial|dialling|dialing|calling) code|lander ?vorwahl|landesvorwahl"
    AREA_CODE = r"area code|(?:orts|telefon)?vorwahl"
    LABEL = r"(?:phone|number|telefon) ?(?:\d+ )?(?:type|label|typ|art)|type|label|typ"
    PHONE = (
        r".*(?:phone|telefon|rufnummer|\b(?:tel(?:nr|no)?|cell(?:ular)?|mobile?)(?:\b|\d)"
        r"|\bhandy|\bmobil(?:funk|nummer|nr)|festnetz|landline|whatsapp).*|pager|callback|isdn"
    )
    # As often a customer number or an address as a telephone.
    MAYBE_PHONE = (
        r"(?:contact )?numbers?(?: \d)?|contact no|nummern?|home|work|office|privat|buro|geschaftlich|arbeit"
    )
    FULL = r"(?:full|display|contact|customer) ?name|names?|(?:anzeige|kontakt|vollstandiger )name|vor und nachname"
    FIRST = r"(?:first|given|fore) ?name|first|vorname"
    MIDDLE = r"(?:middle|additional) ?name|weitere vornamen|zweiter vorname"
    LAST = r"(?:last|family|sur) ?name|last|(?:nach|familien|zu)name"
    STAND_IN = (
        r"contact|kontakt|person|ansprechpartner|company(?: name)?|organi[sz]ation(?: 1)?(?: name)?"
        r"|firma|firmenname|unternehmen|nickname|spitzname"
    )


_NAMES = (Role.FULL, Role.FIRST, Role.LAST, Role.STAND_IN)


class Layout(NamedTuple):
    # Empty if the sheet has none.
    header: Sequence[str]
    # How many rows, the header and the titles above it, come before the contacts.
    skipped: int
    columns: dict[Role, list[int]]
    phones: list[int]


def layout(rows: Rows) -> Layout:
    position = _header_position(rows)
    header, skipped = ((), 0) if position is None else (rows[position], position + 1)
    body = rows[skipped:]
    columns: dict[Role, list[int]] = {role: [] for role in Role}
    for index, heading in enumerate(header):
        if role := _role(heading):
            columns[role].append(index)
    explained = {index for indexes in columns.values() for index in indexes}
    others = [i for i in range(len(header) or max(map(len, body), default=0)) if i not in explained]
    phones = [i for i in columns[Role.PHONE] if not _holds_words(body, i, columns[Role.PHONE])]
    phones += [i for i in columns[Role.MAYBE_PHONE] if _holds_numbers(body, i)]
    # Beside a known phone column only a plus tells a telephone from a customer number.
    phones += [i for i in others if _holds_numbers(body, i, "+" if phones else "")]
    phones = phones or columns[Role.PHONE] or (columns[Role.MAYBE_PHONE] if not body else [])
    if phones and not any(columns[role] for role in _NAMES):
        columns |= _names_by_content(body, [i for i in others if i not in phones], bool(header))
    return Layout(header, skipped, columns, sorted(phones))


def has_name_heading(found: Layout) -> bool:
    return any(_role(heading) in _NAMES for heading in found.header)


def cell(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _role(heading: str) -> Role | None:
    if len(heading) > 60:
        return None
    if number_cells.is_fax(heading.replace("_", " ")):
        return Role.OTHER
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", heading.casefold()) if not unicodedata.combining(c)
    )
    words = " ".join(re.findall(r"[^\W_]+", plain))
    return next((role for role in Role if re.fullmatch(role.value, words)), None)


def _header_position(rows: Rows) -> int | None:
    """The row with the most known headings, of those above the first number."""
    best, most = None, 0
    for position, row in enumerate(rows):
        if sum(map(bool, row)) > 1 and any(map(number_cells.looks_like_numbers, row)):
            if most > 1 or any("+" in text for text in row):
                break
            continue
        roles = [role for role in map(_role, row) if role]
        # One cell alone is a title, such as `Phone list`, unless the numbers stand under it.
        if sum(map(bool, row)) == 1 and not _holds_numbers(rows[position + 1 :][:20], 0):
            continue
        if len(roles) > most and (len(roles) > 1 or not _below_numbers(rows, position)):
            best, most = position, len(roles)
    return best


def _below_numbers(rows: Rows, position: int) -> bool:
    return any(number_cells.looks_like_numbers(text) for row in rows[:position] for text in row)


def _holds_numbers(rows: Rows, index: int, mark: str = "") -> bool:
    cells = [text for row in rows if re.search(r"\d", text := cell(row, index))]
    return bool(cells) and 2 * sum(
        mark in text and number_cells.looks_like_numbers(text) for text in cells
    ) >= len(cells)


def _holds_words(rows: Rows, index: int, phones: list[int]) -> bool:
    """Such as `Phone verified`, which would otherwise be a problem on every row."""
    cells = [text for row in rows if (text := cell(row, index))]
    return len(phones) > 1 and len(cells) > 1 and not any(re.search(r"[\d#]", text) for text in cells)


def _names_by_content(rows: Rows, candidates: list[int], has_header: bool) -> dict[Role, list[int]]:
    names = {}
    contacts = [row for row in rows if any(map(number_cells.looks_like_numbers, row))]
    for index in candidates:
        cells = [text for row in contacts if (text := cell(row, index))]
        if 2 * sum(bool(re.search(r"[^\W\d]{2}", text)) and "@" not in text for text in cells) > len(cells):
            names[index] = cells
    first = min(names, default=None)
    if first is None:
        return {}
    # Single words with more words beside them are a name in two columns.
    if (
        not has_header
        and first + 1 in names
        and 2 * sum(" " in text for text in names[first]) < len(names[first])
    ):
        return {Role.FIRST: [first], Role.LAST: [first + 1]}
    return {Role.FULL: [first]}
