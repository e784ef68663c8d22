"""Which numbers a line may ring, for a call out and for a transfer alike."""

import contextlib

import phonenumbers
from phonenumbers import PhoneNumberType

from knowledge.lines import Options
from policy import call_rules
from policy.call_rules import Destination
from policy.errors import InvalidInputError, RefusedError
from telephony import numbers

_PREMIUM = (
    PhoneNumberType.PREMIUM_RATE,
    PhoneNumberType.SHARED_COST,
    PhoneNumberType.PERSONAL_NUMBER,
    PhoneNumberType.PAGER,
)
# In digits. It leaves room for a local number, and for a provider's own subscribers.
_LONGEST_EXTENSION = 8
# Of directory enquiries, throughout Europe.
_ENQUIRIES = "118"


def check(target: str, line: str, options: Options) -> None:
    """`target` is a number in E.164, or a `sip:` address."""
    if number := _number_in(target, line, options):
        reason = call_rules.why_not_reach(
            _destination(number), _destination(line), options.countries, premium=options.premium
        )
        if reason:
            raise RefusedError(reason)


def _number_in(target: str, line: str, options: Options) -> str | None:
    """A provider or a router rings the number that stands before the @."""
    if not target.startswith("sip"):
        return target
    if any(map(str.isalpha, user := numbers.user_of(target))):
        return None
    number = _read(user, line)
    if (prefix := options.registration and options.registration.dial_prefix) and user.startswith(prefix):
        number = _read(user := user.removeprefix(prefix), line)
    if not options.premium and _is_premium_code(user, line):
        raise RefusedError(
            f"{user} is a premium or service number.", "Allow those with `voice-agent line set --premium`."
        )
    if len(digits := _digits(user)) <= _LONGEST_EXTENSION or (number and _is_dialled_as(number, user, line)):
        return number
    # Many providers take a country code without its plus.
    if digits == user and (number := _read(f"+{user}", line)):
        return number
    if not options.premium:
        raise RefusedError(
            f"{user} is no number whose price can be told, so it counts as a premium one.",
            "Write it with a plus and its country code, or allow it with `voice-agent line set --premium`.",
        )
    return None


def _is_premium_code(user: str, line: str) -> bool:
    """Such as directory enquiries. Up to four digits are an extension far more often."""
    if not user.isdecimal() or not 4 < len(user) <= _LONGEST_EXTENSION:
        return False
    code = phonenumbers.PhoneNumber(numbers.country_code(line), int(user))
    cost = phonenumbers.expected_cost_for_region(code, numbers.region_of(line))
    return cost == phonenumbers.ShortNumberCost.PREMIUM_RATE or user.startswith(_ENQUIRIES)


def _read(user: str, line: str) -> str | None:
    with contextlib.suppress(InvalidInputError):
        return numbers.to_dial(user, line)
    return None


def _is_dialled_as(number: str, user: str, line: str) -> bool:
    """Some countries' numbers vary so much in length that nearly any digits can be read as one."""
    parsed = phonenumbers.parse(number)
    usual = (
        phonenumbers.format_out_of_country_calling_number(parsed, numbers.region_of(line)),
        phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL),
    )
    return user.startswith(("+", "00")) or user in map(_digits, usual)


def _digits(written: str) -> str:
    return "".join(filter(str.isdecimal, written))


def _destination(number: str) -> Destination:
    premium = phonenumbers.number_type(phonenumbers.parse(number)) in _PREMIUM
    return Destination(number, numbers.country_code(number), numbers.region_of(number), premium)
