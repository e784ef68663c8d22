"""Telephone numbers. Everything that is stored or compared is in E.164."""

import re
import unicodedata
from urllib.parse import unquote

import phonenumbers
from phonenumbers import shortnumberinfo

from policy.errors import InvalidInputError, RefusedError

# ANONYMOUS, RESTRICTED, UNAVAILABLE, BLOCKED and UNKNOWN on a keypad, as some carriers send them.
_SPELT_OUT = {"266696687", "7378742833", "86282452253", "2562533", "8656696"}
_WITHHELD = "anonym|restricted|unavailable|unknown|private|withheld|blocked|hidden|unbekannt"


def e164(given: str, region: str | None = None) -> str:
    """`region`, such as `DE`, is the country in which a number without a country code is read."""
    written = unicodedata.normalize("NFKC", given)
    written = "".join(c for c in written if unicodedata.category(c) != "Cf").strip().removeprefix("tel:")
    if not region:
        written = re.sub(r"^00", "+", written)
    try:
        # Letters would be read as keys, and so a typing error as another number.
        number = None if re.search(r"[^\W\d]", written) else phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        number = None
    possible = phonenumbers.ValidationResult.IS_POSSIBLE
    if number is None or number.extension or phonenumbers.is_possible_number_with_reason(number) != possible:
        raise InvalidInputError(
            f"{given[:40]!r} is not a whole telephone number.",
            "Write it with its country code, like +12025550100.",
        )
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def region_of(number: str) -> str:
    parsed = phonenumbers.parse(number)
    return phonenumbers.region_code_for_number(parsed) or phonenumbers.region_code_for_country_code(
        country_code(number)
    )


def country_code(number: str) -> int:
    return phonenumbers.parse(number).country_code or 0


def is_region(region: str) -> bool:
    return region in phonenumbers.SUPPORTED_REGIONS


def is_withheld(sent: str) -> bool:
    user = user_of(sent).lower()
    digits = re.sub(r"\D", "", user)
    if not digits:
        return not user or bool(re.search(_WITHHELD, user))
    return bool({digits, digits[1:]} & _SPELT_OUT) or set(digits.removeprefix("1")) == {"0"}


def user_of(sent: str) -> str:
    return re.sub(r"^<?(?:sips?|tel):|[@;>].*", "", unquote(sent).strip())


def caller_id(sent: str, line: str) -> str | None:
    """The number in what a carrier sent to this line. None if it is withheld, or is no number."""
    if is_withheld(sent):
        return None
    user = user_of(sent)
    readings = []
    # Without a plus, it is national or has merely lost its plus.
    for written in (user, f"+{user}"):
        try:
            readings.append(e164(written, region_of(line)))
        except InvalidInputError:
            continue
    valid = [number for number in readings if phonenumbers.is_valid_number(phonenumbers.parse(number))]
    return next(iter(valid or readings), None)


def to_dial(given: str, line: str) -> str:
    """The number, if it is one that an agent may ring at all. `destinations` says whether this line may."""
    region, digits = region_of(line), re.sub(r"\D", "", given)
    national = digits.removeprefix(str(country_code(line))) if given.strip().startswith("+") else digits
    if national in ("112", "911") or shortnumberinfo.is_emergency_number(national, region):
        raise RefusedError("An agent never dials an emergency number.", "Dial it yourself.")
    number = e164(given, region)
    if not phonenumbers.is_valid_number(phonenumbers.parse(number)):
        raise InvalidInputError(f"{number} is not a number that is in use anywhere.", "Check its digits.")
    return number


def spoken(number: str) -> str:
    """Digit by digit, in its groups, for a voice to read."""
    groups = re.findall(
        r"\d+",
        phonenumbers.format_number(phonenumbers.parse(number), phonenumbers.PhoneNumberFormat.INTERNATIONAL),
    )
    return "+" + ", ".join(" ".join(group) for group in groups)
