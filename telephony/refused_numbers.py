"""A number or a prefix that a line is to refuse, as people write it."""

import re
import unicodedata

import phonenumbers

from policy.errors import InvalidInputError
from policy.screening import ANY_DIGITS
from telephony import numbers

# As in 0900*, 0900... and +1 (900) xxx-xxxx.
_PREFIX = re.compile(r"(?:tel:)?(\+?[0-9 ()./-]*?)[ )./-]*(?:[*x?][*x? ./-]*|\.{3,})", re.IGNORECASE)
_LONGEST = 14


def read(given: str, line: str) -> str:
    """In the form that `policy.screening` compares. Without a country code, it is of the line's country."""
    region = numbers.region_of(line)
    written = "".join(
        "-" if unicodedata.category(character) == "Pd" else character
        for character in unicodedata.normalize("NFKC", given)
        if unicodedata.category(character) != "Cf"
    ).strip()
    if not (prefix := _PREFIX.fullmatch(written)):
        try:
            return numbers.e164(written, region)
        except InvalidInputError as error:
            raise InvalidInputError(
                error.cause, "Give all its digits, or end a prefix with a star, like +1900*."
            ) from None
    digits = _with_country_code(prefix[1].replace("(0)", ""), region)
    codes = map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE)
    if not (digits and len(digits) <= _LONGEST and any(digits.startswith(code) for code in codes)):
        raise InvalidInputError(
            f"No telephone number begins like {given[:40]!r}.", "Give at least a country code, like +44*."
        )
    return f"+{digits}{ANY_DIGITS}"


def _with_country_code(written: str, region: str) -> str:
    digits, plan = re.sub(r"\D", "", written), phonenumbers.PhoneMetadata.metadata_for_region(region)
    if not digits or written.startswith("+"):
        return _without_trunk_zero(digits)
    if abroad := re.match(f"{plan and plan.international_prefix}|00", digits):
        return _without_trunk_zero(digits[abroad.end() :])
    return f"{plan.country_code}{digits.removeprefix(plan.national_prefix or '')}" if plan else ""


def _without_trunk_zero(digits: str) -> str:
    """People write +49 0900. In Italy, the zero is a part of the number."""
    for code in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
        if digits.startswith(f"{code}0"):
            region = phonenumbers.region_code_for_country_code(code)
            if phonenumbers.ndd_prefix_for_region(region, True) == "0":
                return digits.replace(f"{code}0", str(code), 1)
    return digits
