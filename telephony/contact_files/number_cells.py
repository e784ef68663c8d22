"""The numbers in one cell or TEL property, as people write them and spreadsheets leave them."""

import re
import unicodedata
from urllib.parse import unquote

import phonenumbers

from policy.errors import InvalidInputError
from telephony import numbers
from telephony.contact_files.labels import is_fax

_NOTHING = re.compile(
    r"[\s\-\u2013\u2014?./]*|#?n/?a|n\.a\.|none|null|nan|unknown|k\. ?a\.?|keine?|unbekannt", re.I
)
# Rounded to an exponent, worked out as a subtraction, or replaced by an error.
_DESTROYED = re.compile(r"\+?\d(?:[.,]\d+)?e\+?\d+|-\d+(?:[.,]\d+)?|#[a-z/0]+[!?]|#{3,}", re.I)
_DATE = re.compile(r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:19|20)\d\d)(?:[ T]\d\d?:.*)?")
_BETWEEN = re.compile(r":::|[\n;|,&]|\s(?:or|oder|and|und)\s|(?<=\d) (?=\+|(?:tele)?fax[ .:]*[+(\d])", re.I)
# Phones store what is keyed after the call connects behind a comma, a semicolon, a p or a w.
_PAUSE = re.compile(r"(?<=\d)(?:(?:[,;]{2,}[\d*#]+|[,;pw]\d{1,6}(?![\d ./)-])|[,;][\d*]+#)[,;#*]*)+", re.I)
_EXTENSION = re.compile(
    r"(?<=\d)[ ,;(]{0,3}(?:x|extn?|extension|dw|durchwahl|app|#)[ .:=]{0,3}\d{1,6}(?!\d)[#)]?", re.I
)
_KINDS = "mobile?|cell|handy|home|work|office|main|privat|büro|arbeit|festnetz|phone|tel|telefon"
_LABEL = re.compile(rf"^(?:{_KINDS}|[mhwct](?=:))\b[ .:]*|\(?\b(?:{_KINDS})\)?$", re.I)


def unwrapped(cell: str) -> str:
    """Without what keeps a spreadsheet from reading the cell as a number."""
    return re.sub(r'^="(.*)"$', r"\1", cell.strip(), flags=re.S).strip()


def pieces(field: str) -> list[str]:
    """One text for each number that the field seems to hold, without labels, extensions and faxes."""
    text = "".join(c for c in unicodedata.normalize("NFKC", field) if unicodedata.category(c) != "Cf")
    text = re.sub(r"[^\S\n]+", " ", unwrapped(text)).lstrip("'\u2018\u2019`=").strip()
    if _NOTHING.fullmatch(text):
        return []
    # An exponent does no harm where every digit is still there.
    if (exact := re.fullmatch(r"(\d)[.,](\d+)e\+?(\d\d?)", text, re.I)) and len(exact[2]) == int(exact[3]):
        text = exact[1] + exact[2]
    if _DESTROYED.fullmatch(text) or _DATE.fullmatch(text):
        return [text]
    if re.match(r"tel:\S", text, re.I):
        text = _from_uri(text)
    # A spreadsheet took it for a quantity, and gave it decimals or thousands.
    text = re.sub(r"^(\+?[1-9]\d+)[.,]00?$", r"\1", text)
    if grouped := re.fullmatch(r"([1-9]\d{0,2}([,.' \u2019])\d{3}(?:\2\d{3})+)(?:[.,]00?)?", text):
        text = re.sub(r"\D", "", grouped[1])
    parts = _BETWEEN.split(_PAUSE.sub(";", _EXTENSION.sub("", text)))
    found = (piece.strip() for part in parts for piece in _split_at_slashes(part) if not is_fax(piece))
    return [_LABEL.sub("", piece).strip() or piece for piece in found if not _NOTHING.fullmatch(piece)]


def looks_like_numbers(cell: str) -> bool:
    """Whether a cell that no header explains is meant as telephone numbers."""
    if not 7 <= len(cell) <= 200 or not re.search(r"\d", cell):
        return False
    found = pieces(cell)
    return bool(found) and all(
        re.fullmatch(r"\d[.,]\d+e\+?\d+", piece, re.I)
        or (
            7 <= len(_digits(piece)) <= 17
            and not re.search(r"[^\W\d]|:", piece)
            and not _DATE.fullmatch(piece)
        )
        for piece in found
    )


def number(piece: str, region: str | None) -> str:
    shown = repr(piece[:40])
    if _DESTROYED.fullmatch(piece) or _DATE.fullmatch(piece):
        raise InvalidInputError(
            f"{shown} is what a spreadsheet made of a number, and its digits are lost.",
            "Format the column as text, enter the number again, and save the file again.",
        )
    if re.match(r"\(?\+|00", piece):
        return numbers.e164(piece, region)
    if not region and re.fullmatch(r"[\W\d]+", piece) and len(_digits(piece)) >= 7:
        raise InvalidInputError(
            f"{shown} has no country code.", "Give the country (--region US), or write it like +12025550100."
        )
    national = numbers.e164(piece, region)
    if not _surely_national(_digits(piece), national):
        raise InvalidInputError(
            f"{shown} may have lost its plus or its area code.",
            "Write it with its country code, like +12025550100.",
        )
    return national


def _surely_national(digits: str, reading: str) -> bool:
    """Where lengths vary, as in Germany, nearly any digits would pass for some national number."""
    parsed = phonenumbers.parse(reading)
    at_home = _digits(phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL))
    if digits.startswith("0") or f"+{digits}" == reading or (digits == at_home and len(digits) >= 7):
        return True
    # A spreadsheet drops a leading zero and a leading plus alike, so only one of the two may fit.
    try:
        abroad = phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits}"))
    except phonenumbers.NumberParseException:
        abroad = False
    return len(digits) >= 9 and phonenumbers.is_valid_number(parsed) and not abroad


def _from_uri(uri: str) -> str:
    text = unquote(uri[4:])
    context = re.search(r";phone-context=(\+[\d.-]+)", text, re.I)
    text = re.sub(r";[a-z-]+=[^;]*", "", text, flags=re.I)
    return context[1] + text if context and not text.startswith("+") else text


def _split_at_slashes(text: str) -> list[str]:
    """After an area code a slash is part of the number. After a whole number it starts another."""
    found: list[str] = []
    for part in text.split("/"):
        if found and len(_digits(found[-1]).lstrip("0")) < (
            9 if "+" in found[-1] or found[-1][:2] == "00" else 7
        ):
            found[-1] += f"/{part}"
        else:
            found.append(part)
    return found


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
