"""A contact's PIN, one that a remembered caller chose, or the owner's. What is keyed as one goes nowhere else."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from knowledge import audit, contacts, pins, remembered
from knowledge.contacts import Contact
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.entries import Audited
from knowledge.journal.recorder import Recorder
from knowledge.remembered import RememberedCaller
from policy import owner_pin
from policy.returning import PIN_DIGITS
from voice_agent.runtime.settings import Settings
from voice_agent.worker.phone.owner_pin import OwnerPin

_SHORTEST = 4


class Entry(Enum):
    NOT_A_PIN = auto()
    ACCEPTED = auto()
    OWNER = auto()
    # Anyone can choose one, so it opens that caller's own calls and does not raise the channel.
    CHOSEN = auto()
    ALREADY_ACCEPTED = auto()
    WRONG = auto()
    LOCKED = auto()
    # It is, or may be, the PIN of someone whom this call cannot be verified as.
    WITHHELD = auto()


class Checked(NamedTuple):
    entry: Entry
    # The key that answered a question, if the PIN came straight after one.
    answer: str = ""


class PinCheck:
    def __init__(
        self,
        database: Database,
        recorder: Recorder,
        known: Sequence[Contact],
        settings: Settings,
        owner: OwnerPin,
        caller: RememberedCaller | None = None,
        *,
        line_remembers: bool = False,
    ) -> None:
        self.owner = owner
        self._database = database
        self._recorder = recorder
        # Those with a PIN, of the contacts who have the other party's number.
        self.contacts = [one for one in known if one.has_pin]
        self.remembered = caller
        self._line_remembers = line_remembers
        self._is_answer: Callable[[str], bool] | None = None
        self._holder: Contact | RememberedCaller | None = None
        self._counted = not recorder.session.is_test
        self._tries = settings.pin_tries
        self._tries_a_day = settings.daily_pin_tries
        self._screenings_a_day = settings.daily_pin_screenings
        self._accepted: str | None = None
        self._by_owner = False

    @property
    def holder(self) -> Contact | RememberedCaller | None:
        """Whose PIN has been accepted, unless it is the owner's or they have been forgotten since."""
        return (
            None
            if isinstance(self._holder, RememberedCaller) and self._holder != self.remembered
            else self._holder
        )

    @contextlib.contextmanager
    def asking_for(self, is_answer: Callable[[str], bool]) -> Iterator[None]:
        """While a script asks for digits, those that look like its answer are no try at a PIN."""
        self._is_answer = is_answer
        try:
            yield
        finally:
            self._is_answer = None

    def accept_chosen(self, caller: RememberedCaller, pin: str) -> None:
        self.remembered = self._holder = caller
        self._accepted = pin

    async def check(self, keys: str, *, may_begin_with_answer: bool = False) -> Checked:
        """From a contact who has a PIN, every entry long enough is a try: a wrong one is close to the right one."""
        digits = keys.rstrip("#")
        # What the PIN may be, with the key before it.
        readings = {digits: ""}
        if may_begin_with_answer and digits[:1] in ("1", "2") and len(digits) > _SHORTEST:
            readings[digits[1:]] = digits[0]
        if self._accepted is not None and self._accepted in digits:
            return Checked(Entry.ALREADY_ACCEPTED, readings.get(self._accepted, ""))
        if self._is_answer and self._is_answer(digits):
            return Checked(Entry.NOT_A_PIN)
        try:
            for_owner = any(map(owner_pin.could_be_meant, readings)) and await self.owner.is_set()
            if for_owner and not self._by_owner and (matched := await self.owner.matching(readings)):
                self._accepted, self._by_owner = matched, True
                self._audit(Entry.OWNER)
                return Checked(Entry.OWNER, readings[matched])
            if for_owner and not self._by_owner and self.owner.tried:
                self._audit(Entry.WRONG)
        except DatabaseAwayError:
            for_owner = True
        of_contact = bool(self.contacts) and len(digits) >= _SHORTEST
        if self._accepted or not (of_contact or self._may_be_chosen(readings)):
            # One answer for a wrong PIN, a locked one and the right one from another phone, so that it tells nothing.
            return Checked(Entry.WITHHELD) if for_owner else await self._screen(readings)
        self._tries -= 1
        try:
            if self._tries < 0:
                checked = Checked(Entry.LOCKED)
            else:
                checked = await (self._try(readings) if of_contact else self._try_chosen(readings))
            if for_owner and checked.entry in (Entry.ACCEPTED, Entry.CHOSEN):
                await self.owner.refund()
        except DatabaseAwayError:
            checked = Checked(Entry.LOCKED)
        self._audit(checked.entry)
        return checked

    def take_back(self) -> None:
        """The PIN was right, and the call could not be raised. It may be keyed again."""
        self._tries += not self._by_owner
        self._accepted, self._by_owner, self._holder = None, False, None

    async def could_be_meant(self) -> bool:
        """Whether digits that are nobody's PIN could be a mistyped one, or a part of one."""
        if self._accepted:
            return False
        if self._line_remembers:
            return True
        try:
            async with self._database.account(self._recorder.session.account_id) as scope:
                of_contacts = await contacts.uncounted_hashes(scope)
            return bool(of_contacts) or await self.owner.is_set()
        except DatabaseAwayError:
            return True

    def _audit(self, outcome: Entry) -> None:
        session = self._recorder.session
        decision = audit.Decision(
            kind=audit.Kind.JOIN,
            agent_id=session.agent_id,
            session_id=session.id,
            channel=session.channel,
            decision="allowed" if outcome in (Entry.ACCEPTED, Entry.CHOSEN, Entry.OWNER) else "refused",
            reason={
                Entry.ACCEPTED: "the PIN is right",
                Entry.CHOSEN: "the PIN that the caller chose is right",
                Entry.OWNER: "the owner's PIN is right",
                Entry.WRONG: "the PIN is wrong",
            }.get(outcome, "no PIN can be tried now"),
        )
        self._recorder.record(Audited(decisions=(decision,)))

    async def _screen(self, readings: dict[str, str]) -> Checked:
        """A contact may ring from a borrowed phone, or with their number withheld, and key their PIN all the same."""
        if not any(map(contacts.PIN.fullmatch, readings)):
            return Checked(Entry.NOT_A_PIN)
        try:
            async with self._database.account(self._recorder.session.account_id) as scope:
                hashes = (
                    await contacts.hashes_to_screen(scope, self._screenings_a_day)
                    if self._counted
                    else list((await contacts.uncounted_hashes(scope)).values())
                )
                if hashes and pins.too_slow_to_compare(hashes):
                    hashes = None
                    if self._counted:
                        await pins.tell_of_own_salts(scope)
        except DatabaseAwayError:
            hashes = None
        if hashes is None:
            return Checked(Entry.WITHHELD)
        digits = await _matching(readings, hashes)
        return Checked(Entry.WITHHELD, readings[digits]) if digits else Checked(Entry.NOT_A_PIN)

    async def _try(self, readings: dict[str, str]) -> Checked:
        """From a shared number it is a try at the PIN of each who has it."""
        async with self._database.account(self._recorder.session.account_id) as scope:
            stored = (
                {one.id: await contacts.spend_pin_try(scope, one, self._tries_a_day) for one in self.contacts}
                if self._counted
                else await contacts.uncounted_hashes(scope)
            )
        if not (tried := [(one, found) for one in self.contacts if (found := stored.get(one.id))]):
            return Checked(Entry.LOCKED)
        for digits in readings:
            if matched := await pins.among(digits, [found for _, found in tried]):
                break
        # A PIN that two of them have does not say which it is.
        if len(matched) != 1:
            return Checked(Entry.WRONG)
        [(contact, pin_hash)] = [(one, found) for one, found in tried if found in matched]
        if self._counted:
            async with self._database.account(self._recorder.session.account_id) as scope:
                for one, _ in tried:
                    await contacts.refund_pin_try(scope, one)
                await pins.share_salt(scope, contact.id, digits, pin_hash)
        self._accepted, self._holder = digits, contact
        return Checked(Entry.ACCEPTED, readings[digits])

    def _may_be_chosen(self, readings: dict[str, str]) -> bool:
        """From any number, so that the answer does not tell whether it is remembered. A digit may be missing."""
        has_pin = bool(self.remembered and self.remembered.has_pin)
        lengths = range(PIN_DIGITS - 1, PIN_DIGITS + 1 + has_pin)
        return (has_pin or self._line_remembers) and any(len(digits) in lengths for digits in readings)

    async def _try_chosen(self, readings: dict[str, str]) -> Checked:
        if (caller := self.remembered) is None or not caller.has_pin:
            return Checked(Entry.WRONG)
        async with self._database.account(self._recorder.session.account_id) as scope:
            pin_hash = await remembered.spend_pin_try(scope, caller, self._tries_a_day)
        if pin_hash is None:
            return Checked(Entry.LOCKED)
        if not (digits := await _matching(readings, [pin_hash])):
            return Checked(Entry.WRONG)
        async with self._database.account(self._recorder.session.account_id) as scope:
            await remembered.refund_pin_try(scope, caller)
        self.accept_chosen(caller, digits)
        return Checked(Entry.CHOSEN, readings[digits])


async def _matching(readings: dict[str, str], hashes: list[bytes]) -> str | None:
    for digits in readings:
        if await pins.among(digits, hashes):
            return digits
    return None
