"""Which columns of a sheet hold names and numbers: by the header where it says so, and else by content."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from telephony.contact_files import labels, number_cells

Rows = Sequence[Sequence[str]]


class Role(Enum):
    """Each value matches a heading in lower case, without accents and punctuation. The first match counts."""

    OTHER = (
        r".*(?:phoneti|foneti|yomi|mail|telex|\bext\b|extension|durchwahl|ramal|toestel|\bid\b|\bzip\b|postal"
        r"|\bplz\b|postcode|birth|geburt|naissance|nacimiento|nascita|nascimento|geboorte).*"
    )
    NOTE = (
        r"not[ea]s?|notiz(?:en)?|comments?|bemerkung(?:en)?|remarques?|commentaires?|comentarios?|observaciones"
        r"|commenti|observacoes|anotacoes|notities?|opmerking(?:en)?"
    )
    COUNTRY_CODE = (
        r"(?:phone )?(?:country|dial|dialling|dialing|calling) code|lander ?vorwahl|landesvorwahl|landnummer|ddi"
        r"|indicatif (?:du )?pays|prefijo (?:del? )?pais|prefisso internazionale"
    )
    AREA_CODE = r"area code|(?:orts|telefon)?vorwahl|netnummer|ddd"
    LABEL = (
        r"(?:(?:phone|number|telefon[oe]?|telephone|telefoon) ?(?:\d+ )?)?"
        r"(?:type|label|typ|tipo|libelle|etiqueta|etichetta|marcador)|(?:phone|number|telefon) ?(?:\d+ )?art"
        r"|(?:type|tipo) d[ei] (?:telephone|telefon[oe]|numero)"
    )
    PHONE = (
        r".*(?:phone|telefoo?n|rufnummer|\b(?:tel(?:nr|no)?|cell(?:ulare?)?|celular|mobile?|mobiele?|movil"
        r"|(?:tele)?movel|portable|gsm|natel|tfno|tlf|fone|fixe|fijo|fisso|fixo)(?:\b|\d)"
        r"|centralita|centralino|switchboard|\bhandy|\bmobil(?:funk|nummer|nr)|festnetz|landline|whatsapp).*|callback|isdn|rnis|rdsi|rdis"
        rf"|{labels.PAGER}|radiofone|numero de teletipo"
    )
    # As often a customer number or an address as a telephone.
    MAYBE_PHONE = (
        r"(?:(?:contact )?numbers?|contact no|nummern?|numeros?|home|work|office|privat|buro|geschaftlich|arbeit"
        r"|bureau|domicile|travail|particular|casa|trabajo|oficina|ufficio|abitazione|lavoro|trabalho|residencia"
        r"|thuis|werk|prive|ruckmeldung|rappel|devolucion de llamada|richiamata automatica|retorno de chamada"
        r"|terugbellen)(?: \d)?"
    )
    # Beside a column for one part of the name, `Nom`, `Nombre` and their like are the other part.
    FULL = (
        r"(?:full|display|contact|customer) ?name|names?|(?:anzeige|kontakt|vollstandiger )name|vor und nachname"
        r"|nom(?: complet| a afficher| et prenom| prenom)?|prenom (?:et )?nom|(?:volledige |weergave)?naam"
        r"|nom(?:bres?|e)(?: completo| (?:[ye] )?(?:apellidos?|cognome|sobrenome))?"
    )
    FIRST = (
        r"(?:first|given|fore) ?name|first|vorname|prenoms?|nombre de pila|primer nombre|primeiro nome"
        r"|nome proprio|voornaam"
    )
    MIDDLE = (
        r"(?:middle|additional) ?name|weitere vornamen|zweiter vorname|deuxieme prenom|segundo nom(?:bre|e)"
        r"|secondo nome|nome do meio|outros nomes(?: apelidos)?|(?:middelste|tweede) (?:voor)?naam"
    )
    PARTICLE = r"tussenvoegsels?"
    LAST = (
        r"(?:last|family|sur) ?name|last|(?:nach|familien|zu)name|nom de famille|apellidos?(?: paterno| 1)?"
        r"|primer apellido|cognome|sobrenome|apelidos?|ultimo nome|achternaam|familienaam"
    )
    SECOND_LAST = r"segundo apellido|apellido (?:materno|2)"
    STAND_IN = (
        r"contact|kontakt|person|ansprechpartner|company(?: name)?|organi[sz]ation(?: 1)?(?: name)?"
        r"|firma|firmenname|unternehmen|nickname|spitzname|societe|entreprise|surnom|contacto|organizacion"
        r"|compania|empresa|apodo|contatto|societa|azienda|soprannome|contato|alcunha|bedrijf|organisatie|bijnaam"
    )


_NAMES = (Role.FULL, Role.FIRST, Role.LAST, Role.STAND_IN)
_REMARKS = (
    "These columns were not understood, and are left out: {}. If one holds names or numbers, "
    "head it Name, First name, Last name or Phone, and import the file again.",
    "These columns are left out, since their numbers are not the person's own: {}.",
    "These columns hold a firm's main number, which is left out where a row names a person: {}.",
    "These columns were not understood, and were taken for numbers by what they hold: {}.",
    "These columns were not understood, and were taken for names by what they hold: {}.",
)


class Layout(NamedTuple):
    # Empty if the sheet has none.
    header: Sequence[str]
    # How many rows, the header and the titles above it, come before the contacts.
    skipped: int
    columns: dict[Role, list[int]]
    phones: list[int]
    # A firm's main number, which is its own only to a row that names no person.
    switchboards: list[int]
    remarks: list[str]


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
    guessed = [i for i in others if _holds_numbers(body, i, "+" if phones else "")]
    phones = [*phones, *guessed] or columns[Role.PHONE] or (columns[Role.MAYBE_PHONE] if not body else [])
    named = {}
    if phones and not any(columns[role] for role in _NAMES):
        named = _names_by_content(body, [i for i in others if i not in phones], bool(header))
        columns |= named
    anothers = [i for i in phones if labels.is_anothers(cell(header, i))]
    switchboards = [i for i in phones if i not in anothers and labels.is_switchboard(cell(header, i))]
    if not (own := [i for i in phones if i not in (*anothers, *switchboards)]):
        own, switchboards = switchboards, []
    as_names = [i for indexes in named.values() for i in indexes]
    unread = [i for i in (*others, *columns[Role.MAYBE_PHONE]) if i not in (*phones, *as_names)]
    remarks = [
        sentence.format(", ".join(headings))
        for sentence, indexes in zip(
            _REMARKS, (unread, anothers, switchboards, guessed, as_names), strict=True
        )
        if header and (headings := _filled(header, body, indexes))
    ]
    own = sorted(own, key=lambda i: (labels.is_pager(cell(header, i)), i))
    return Layout(header, skipped, columns, own, switchboards, remarks)


def _filled(header: Sequence[str], rows: Rows, indexes: list[int]) -> list[str]:
    return [
        "".join(filter(str.isprintable, header[i]))[:60] or f"column {i + 1}"
        for i in sorted(indexes)
        if any(cell(row, i) for row in rows)
    ]


def has_name_heading(found: Layout) -> bool:
    return any(_role(heading) in _NAMES for heading in found.header)


def cell(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _role(heading: str) -> Role | None:
    if len(heading) > 60:
        return None
    if labels.is_fax(heading):
        return Role.OTHER
    words = labels.words(heading)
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
