"""Whom a line may recognise, and what it may say to a number that proves nothing."""

from enum import StrEnum

from pydantic import BaseModel

from policy import owner_pin

PIN_DIGITS = 6


class Recognition(StrEnum):
    """What a call settled about being remembered."""

    AGREED = "agreed"
    DECLINED = "declined"
    FORGOTTEN = "forgotten"


class Returning(BaseModel, frozen=True):
    # Whether callers are asked if they may be remembered, and those who agreed are recognised.
    enabled: bool = False
    # Off, nothing is said before the PIN: for a line where having rung it is itself private.
    greet_by_name: bool = True


def may_greet(rules: Returning, *, agreed_to_greeting: bool) -> bool:
    """A name is all that caller id gets, and only that of someone who was told who else would hear it."""
    return rules.enabled and rules.greet_by_name and agreed_to_greeting


def is_good_pin(pin: str, known_numbers: list[str]) -> bool:
    """`known_numbers` are those that someone close to the caller would try."""
    return len(pin) == PIN_DIGITS and owner_pin.why_not(pin, known_numbers) is None
