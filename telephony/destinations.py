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


def check(target: str, line: str, options: Options) -> None:
    """`target` is a number in E.164, or a `sip:` address."""
    if number := _number_in(target, line):
        reason = call_rules.why_not_reach(
            _destination(number), _destination(line), options.countries, premium=options.premium
        )
        if reason:
            raise RefusedError(reason)


def _number_in(target: str, line: str) -> str | None:
    if not target.startswith("sip"):
        return target
    # A provider or a router rings the number that stands before the @.
    if not any(map(str.isalpha, user := numbers.user_of(target))):
        with contextlib.suppress(InvalidInputError):
            return numbers.to_dial(user, line)
    return None


def _destination(number: str) -> Destination:
    premium = phonenumbers.number_type(phonenumbers.parse(number)) in _PREMIUM
    return Destination(number, numbers.country_code(number), numbers.region_of(number), premium)
