"""The value of a line's field in what a caller said or keyed, and how it is read back."""

import re
from collections.abc import Sequence
from datetime import date
from difflib import get_close_matches
from typing import NamedTuple

import phonenumbers

from policy.intake import IntakeField, Kind
from voice_agent.language import birth_dates, dictation, person_names
from voice_agent.language.birth_dates import folded
from voice_agent.language.intake_words import IntakeWords, intake_words

_LONGEST_TEXT = 500
_EMAIL = r"[a-z0-9_+-]+(?:\.[a-z0-9_+-]+)*@(?:[a-z0-9]+(?:-+[a-z0-9]+)*\.)+[a-z]{2,}"
_KEYED_LENGTHS = {Kind.BIRTH_DATE: (6, 8), Kind.PHONE: range(7, 18), Kind.NUMBER: range(1, 32)}


class Value(NamedTuple):
    stored: str
    spoken: str


class Context(NamedTuple):
    language: str
    # The line's country, such as US.
    region: str
    today: date
    # The number that the call shows, if any.
    caller: str | None = None


def said(field: IntakeField, text: str, context: Context, earlier: str = "") -> Value | None:
    """An answer to the field's question. Yes and no are the classifier's to read."""
    language, words = context.language, intake_words(context.language)
    match field.kind:
        case Kind.NAME:
            name = person_names.name_in(text, language, earlier)
            return name and Value(name.text, person_names.read_out(name))
        case Kind.BIRTH_DATE:
            day = birth_dates.birth_date(text, language, context.region, context.today)
            return Value(day.isoformat(), birth_dates.read_out(day, language)) if day else None
        case Kind.PHONE:
            return _phone(text, context, earlier)
        case Kind.EMAIL:
            return _email(text, language)
        case Kind.NUMBER:
            return _number(text, language)
        case Kind.CHOICE:
            choice = _choice(field.choices, text, words)
            return Value(choice, choice) if choice else None
        case Kind.YES_NO:
            return None
    text = re.sub(rf"\b(?:{words.fillers})\b[,.]*", " ", text, flags=re.IGNORECASE)
    if field.kind is Kind.ADDRESS:
        text = _without_lead_in(text, words)
    text = " ".join(text.split())[:_LONGEST_TEXT].strip(" ,.")
    enough = len(re.findall(r"\w+", text)) >= (2 if field.kind is Kind.ADDRESS else 1)
    return Value(text, text) if enough else None


def keyed(field: IntakeField, digits: str, context: Context) -> Value | None:
    if field.kind is Kind.YES_NO:
        return yes_or_no(digits == "1", context.language) if digits in ("1", "2") else None
    if field.kind is Kind.CHOICE:
        choice = {str(key): one for key, one in enumerate(field.choices, 1)}.get(digits)
        return Value(choice, choice) if choice else None
    return said(field, digits, context) if can_be_keyed(field, digits) else None


def can_be_keyed(field: IntakeField, digits: str) -> bool:
    """Whether these digits are as many as an answer has."""
    return len(digits) in _KEYED_LENGTHS.get(field.kind, ())


def yes_or_no(agreed: bool, language: str) -> Value:
    words = intake_words(language)
    return Value("yes", words.yes) if agreed else Value("no", words.no)


def in_passing(field: IntakeField, text: str, context: Context) -> Value | None:
    """What was given before it was asked for. Only a standard field can be told from the rest of a sentence."""
    if not field.is_standard:
        return None
    match field.kind:
        case Kind.NAME:
            name = person_names.introduced(text, context.language)
            return name and Value(name.text, name.text)
        case Kind.BIRTH_DATE:
            born = re.search(rf"\b(?:{intake_words(context.language).born})\b(.{{1,50}})", text, re.I)
            # Up to its year, since other figures may follow.
            return said(field, re.sub(r"(?<=\b\d{4})\b.*", "", born[1]), context) if born else None
        case Kind.PHONE:
            return _phone(text, context._replace(caller=None), "")
        case Kind.EMAIL:
            written = re.search(_EMAIL, text.lower())
            return _email(written[0], context.language) if written else None
    return None


def corrected(field: IntakeField, text: str, context: Context, earlier: str) -> Value | None:
    """The new value in an answer to a read-back. Most words could be a name, so one has to be spelled or announced."""
    if field.kind is not Kind.NAME:
        return said(field, text, context, earlier)
    name = person_names.name_in(text, context.language, earlier)
    if name and name.spelled:
        return Value(name.text, person_names.read_out(name))
    return in_passing(field, text, context)


def is_only(pattern: str, text: str, language: str) -> bool:
    """Whether a short turn says this and little else: "skip" is a skip, and "I need a skip for a week" is not."""
    rest, found = re.subn(rf"\b(?:{pattern})\b", " ", text.replace("\u2019", "'"), flags=re.IGNORECASE)
    words = intake_words(language)
    rest = re.sub(rf"\b(?:{words.lead_ins}|{words.fillers})\b", " ", rest, flags=re.IGNORECASE)
    return bool(found) and len(re.findall(r"[\w']+", rest)) <= 3 and not re.search(r"\d", rest)


def is_goodbye(text: str, language: str, closing_words: str) -> bool:
    """With no more than thanks beside it: "Ann Lee, goodbye" is an answer."""
    words = intake_words(language)
    rest, found = re.subn(rf"\b(?:{words.leaving})\b", " ", text.replace("\u2019", "'").lower())
    rest = re.sub(rf"\b(?:{closing_words}|{words.lead_ins}|{words.fillers})\b", " ", rest)
    return bool(found) and not re.search(r"\w", rest)


def mentioned(fields: Sequence[IntakeField], text: str, language: str) -> IntakeField | None:
    """The field that a correction names. "Email address" is the email, as the longer match."""
    words, found = intake_words(language), []
    for field in fields:
        patterns = [
            re.escape(words.label(field)),
            *([words.mentions[field.kind]] if field.is_standard else []),
        ]
        for pattern in patterns:
            found += [(len(one[0]), field) for one in re.finditer(rf"\b(?:{pattern})\b", text, re.IGNORECASE)]
    return max(found, key=lambda one: one[0])[1] if found else None


def _without_lead_in(text: str, words: IntakeWords) -> str:
    return re.sub(rf"^(?:\W*\b(?:{words.lead_ins})(?![\w'-]))+", "", text.replace("\u2019", "'"), flags=re.I)


def _phone(text: str, context: Context, earlier: str) -> Value | None:
    given = dictation.phone_numbers(dictation.normalised(text, context.language))
    if not given and earlier and (mended := dictation.corrected(earlier, text, context.language)):
        given = [mended]
    words = intake_words(context.language)
    if not given and context.caller and re.search(rf"\b(?:{words.same_number})\b", text, re.IGNORECASE):
        given = [] if re.search(rf"\b(?:{words.negation})\b", text, re.IGNORECASE) else [context.caller]
    try:
        [number] = [phonenumbers.parse(one, context.region) for one in set(given)]
    except (ValueError, phonenumbers.NumberParseException):
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    at_home = number.country_code == phonenumbers.country_code_for_region(context.region)
    formats = phonenumbers.PhoneNumberFormat
    shown = phonenumbers.format_number(number, formats.NATIONAL if at_home else formats.INTERNATIONAL)
    spoken = ", ".join(" ".join(group) for group in re.findall(r"\+?\d+", shown))
    return Value(phonenumbers.format_number(number, formats.E164), spoken)


def _email(text: str, language: str) -> Value | None:
    words = intake_words(language)
    text = re.sub(rf"\b(?:{words.fillers}|{words.spelling})\b", " ", text, flags=re.IGNORECASE)
    text = _without_lead_in(text, words).lower()
    # The hyphens with which a recogniser writes spelled letters.
    text = re.sub(r"\b\w(?:-\w\b){2,}", lambda found: found[0].replace("-", ""), text)
    text = re.sub(r"[.,!?]+(?= |$)", " ", text)
    names = {name: sign for sign, spoken in words.signs.items() for name in spoken}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    text = re.sub(rf"(?<!\S)(?:{longest_first})(?!\S)", lambda found: names[found[0]], text)
    address = folded("".join(_as_figure(word, language) for word in text.split()))
    if len(address) > 254 or not re.fullmatch(_EMAIL, address):
        return None
    local, domain = address.split("@")
    letters = ", ".join(words.signs[char][0] if char in words.signs else char.upper() for char in local)
    at, dot = words.signs["@"][0], words.signs["."][0]
    return Value(address, f"{letters}, {at} {domain.replace('.', f' {dot} ')}")


def _as_figure(word: str, language: str) -> str:
    """A single letter is a letter, though an O can be a zero."""
    number = birth_dates.whole_number(word, language) if word.isalpha() and len(word) > 2 else None
    return word if number is None else str(number)


def _number(text: str, language: str) -> Value | None:
    """Digits are kept as they were given, since a customer's number may begin with a zero."""
    written = re.findall(r"\d+(?:[.,]\d+)*", dictation.normalised(text, language))
    if len(written) > 1 and re.search(r"\d" + r"[ ,-]+".join(["", *written[1:]]), text):
        written = ["".join(written)]
    if not written and (groups := dictation.last_groups(text, language)):
        written = ["".join(groups)]
    if not written and (number := birth_dates.whole_number(text, language)) is not None:
        written = [str(number)]
    if len(written) != 1:
        return None
    [figure] = written
    figure = re.sub(r"[.,]", "", figure) if re.fullmatch(r"[1-9]\d{0,2}(?:[.,]\d{3})+", figure) else figure
    by_digit = figure.isdigit() and (len(figure) > 4 or figure.startswith("0"))
    return Value(figure.replace(",", "."), " ".join(figure) if by_digit else figure)


def _choice(choices: Sequence[str], text: str, words: IntakeWords) -> str | None:
    plain = {" ".join(re.findall(r"\w+", folded(choice))): choice for choice in choices}
    rest, named = " ".join(["", *re.findall(r"\w+", folded(text)), ""]), []
    # The longest first, or "not urgent" would also be "urgent".
    for one in sorted(plain, key=len, reverse=True):
        if f" {one} " in rest:
            named.append(one)
            rest = rest.replace(f" {one} ", " ")
    if not named:
        named = list({one for word in rest.split() for one in get_close_matches(word, plain, cutoff=0.8)})
    denied = re.search(rf"\b(?:{folded(words.negation)})\b", rest)
    return plain[named[0]] if len(named) == 1 and not denied else None
