"""The owner's PIN on one call. Until it is accepted, the call behaves alike whatever number it shows."""

from collections.abc import Iterable
from uuid import UUID

from knowledge import notices, owner_phone, pins
from knowledge.calls import Call, Direction
from knowledge.database import Database
from knowledge.sessions import Session
from voice_agent.runtime.settings import Settings

NOTICE = "owner_pin"


class OwnerPin:
    """Its methods raise DatabaseAwayError."""

    def __init__(self, database: Database, session: Session, call: Call, settings: Settings) -> None:
        self._database = database
        self._session = session
        # Anyone may have picked up a call out. On one with a report, the PIN opens that report and nothing else.
        self._reporting = bool(call.brief and call.brief.report_of)
        self._number = call.number if call.direction is Direction.INBOUND or self._reporting else None
        self._tries_left = settings.pin_tries
        self._settings = settings
        self._accepted: UUID | None = None
        # Whether the latest entry counted as a try, and the PIN whose count for the day it raised.
        self.tried = False
        self._spent_on: UUID | None = None

    async def is_set(self) -> bool:
        async with self._database.account(self._session.account_id) as scope:
            return await owner_phone.pin(scope) is not None

    async def matching(self, readings: Iterable[str]) -> str | None:
        """The reading of an entry that is the PIN, if this call may try it."""
        async with self._database.account(self._session.account_id) as scope:
            self.tried, self._spent_on = False, None
            if (pin := await owner_phone.pin(scope)) is None:
                return None
            admitted = self._reporting or await owner_phone.admits(scope, pin.id, self._number)
            self.tried = admitted and self._tries_left > 0
            spent = None
            # A test must not use up the owner's tries.
            if self.tried and not self._session.is_test:
                spent = await owner_phone.spend_try(scope, pin.id, self._settings.daily_pin_tries)
                self.tried = spent is not None
        # Compared for every caller, or the time that it takes would tell which numbers are the owner's.
        matches = [digits for digits in readings if await pins.among(digits, [pin.pin_hash])]
        if not self.tried:
            return None
        self._tries_left -= 1
        self._spent_on = pin.id if spent else None
        if matches:
            await self.refund()
            self._accepted = pin.id
        elif spent and (lock_out := self._lock_out(spent)):
            subject, text = lock_out
            async with self._database.account(self._session.account_id) as scope:
                await notices.post(scope, NOTICE, f"{subject} {pin.id} {spent.day}", text, self._session.id)
        return next(iter(matches), None)

    async def refund(self) -> None:
        """The latest entry was no guess: it was this PIN, or that of the contact who has the same number."""
        self._tries_left += self.tried
        spent_on, self._spent_on, self.tried = self._spent_on, None, False
        if spent_on:
            async with self._database.account(self._session.account_id) as scope:
                await owner_phone.refund_try(scope, spent_on)

    async def still_holds(self) -> bool:
        """False once the PIN that was accepted is changed or removed, or the number is no longer the owner's."""
        if self._accepted is None:
            return False
        async with self._database.account(self._session.account_id) as scope:
            return await owner_phone.admits(scope, self._accepted, self._number)

    def _lock_out(self, spent: owner_phone.Try) -> tuple[str, str] | None:
        other = "someone else answered your telephone" if self._reporting else "someone is faking your number"
        remedy = f"If that was not you, {other}."
        if spent.tries >= self._settings.daily_pin_tries:
            return "day", (
                f"Your PIN is locked until tomorrow, after {spent.tries} wrong ones, the last from {self._number}. "
                f"{remedy} A new PIN works at once: `voice-agent owner-phone set --pin`."
            )
        if not self._tries_left:
            way = "to" if self._reporting else "from"
            return "call", (
                f"A call {way} {self._number} was locked out after {self._settings.pin_tries} wrong PINs. {remedy}"
            )
        return None
