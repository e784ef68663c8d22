"""The numbers and the PIN with which the owner is known on a call. Either alone proves nothing."""

from collections.abc import Sequence
from datetime import date
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import lines, pins
from knowledge.database import Scope
from policy import owner_pin
from policy.errors import InvalidInputError

MOST_NUMBERS = 20


class Access(BaseModel, frozen=True):
    """How the owner is known on a call, as `owner-phone show` prints it."""

    numbers: list[str]
    has_pin: bool
    pin_version: UUID | None
    """It changes with the PIN, and tells nothing of it."""
    wrong_pins_today: int
    """Those keyed on calls from these numbers."""


class Pin(BaseModel, frozen=True):
    # It changes with the PIN.
    id: UUID
    pin_hash: bytes = Field(repr=False)


class Try(BaseModel, frozen=True):
    # Of that day, with this one.
    tries: int
    day: date


async def access(scope: Scope) -> Access:
    return await scope.one(Access, "owner_phone.access")


async def set_numbers(scope: Scope, numbers: Sequence[str]) -> None:
    if len(set(numbers)) > MOST_NUMBERS:
        raise InvalidInputError(f"You can name {MOST_NUMBERS} numbers at most.", "Remove one first.")
    await scope.run("owner_phone.keep_numbers", numbers)
    for number in numbers:
        await scope.run("owner_phone.add_number", number)


async def set_pin(scope: Scope, pin: str | None) -> None:
    """A new one also ends a lock-out."""
    if pin is not None:
        known = [*(await access(scope)).numbers, *(line.number for line in await lines.every(scope))]
        if problem := owner_pin.why_not(pin, known):
            raise InvalidInputError(problem, "Choose digits that nobody who knows you would guess.")
    await scope.run("owner_phone.lock")
    await scope.run("owner_phone.remove_pin")
    if pin is not None:
        await scope.run("owner_phone.add_pin", await pins.hash_of(pin))


async def pin(scope: Scope) -> Pin | None:
    return await scope.first(Pin, "owner_phone.pin")


async def admits(scope: Scope, pin_id: UUID, number: str | None) -> bool:
    """Whether that is still the PIN, and this a number of the owner's."""
    return bool(await scope.value("owner_phone.admits", pin_id, number))


async def is_own(scope: Scope, number: str | None) -> bool:
    """Whether it is the number that "me" stands for, or one that the owner rings from."""
    return bool(await scope.value("owner_phone.is_own", number))


async def spend_try(scope: Scope, pin_id: UUID, tries_a_day: int) -> Try | None:
    """None if none is left today. It is counted before the PIN is compared, so calls at once get no more."""
    return await scope.first(Try, "owner_phone.spend_try", pin_id, tries_a_day)


async def refund_try(scope: Scope, pin_id: UUID) -> None:
    await scope.run("owner_phone.refund_try", pin_id)
