"""A contact's PIN, or the owner's. What is keyed as one goes nowhere else."""

from enum import Enum, auto
from typing import NamedTuple

from knowledge import audit, contacts
from knowledge.contacts import Contact
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.entries import Audited
from knowledge.journal.recorder import Recorder
from policy import owner_pin
from voice_agent.runtime.settings import Settings
from voice_agent.worker.phone.owner_pin import OwnerPin

_SHORTEST = 4


class Entry(Enum):
    NOT_A_PIN = auto()
    ACCEPTED = auto()
    OWNER = auto()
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
        contact: Contact | None,
        settings: Settings,
        owner: OwnerPin,
    ) -> None:
        self.owner = owner
        self._database = database
        self._recorder = recorder
        self._contact = contact
        self._counted = not recorder.session.is_test
        self._tries = settings.pin_tries
        self._tries_a_day = settings.daily_pin_tries
        self._screenings_a_day = settings.daily_pin_screenings
        self._accepted: str | None = None
        self._by_owner = False

    async def check(self, keys: str, *, may_begin_with_answer: bool = False) -> Checked:
        """From a contact who has a PIN, every entry long enough is a try: a wrong one is close to the right one."""
        digits = keys.rstrip("#")
        # What the PIN may be, with the key before it.
        readings = {digits: ""}
        if may_begin_with_answer and digits[:1] in ("1", "2") and len(digits) > _SHORTEST:
            readings[digits[1:]] = digits[0]
        if self._accepted is not None and self._accepted in digits:
            return Checked(Entry.ALREADY_ACCEPTED, readings.get(self._accepted, ""))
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
        if self._accepted or self._contact is None or not self._contact.has_pin or len(digits) < _SHORTEST:
            # One answer for a wrong PIN, a locked one and the right one from another phone, so that it tells nothing.
            return Checked(Entry.WITHHELD) if for_owner else await self._screen(readings)
        self._tries -= 1
        try:
            checked = await self._try(self._contact, readings) if self._tries >= 0 else Checked(Entry.LOCKED)
            if for_owner and checked.entry is Entry.ACCEPTED:
                await self.owner.refund()
        except DatabaseAwayError:
            checked = Checked(Entry.LOCKED)
        self._audit(checked.entry)
        return checked

    def take_back(self) -> None:
        """The PIN was right, and the call could not be raised. It may be keyed again."""
        self._tries += not self._by_owner
        self._accepted, self._by_owner = None, False

    async def could_be_meant(self) -> bool:
        """Whether digits that are nobody's PIN could be a mistyped one, or a part of one."""
        if self._accepted:
            return False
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
            decision="allowed" if outcome in (Entry.ACCEPTED, Entry.OWNER) else "refused",
            reason={
                Entry.ACCEPTED: "the PIN is right",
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
        except DatabaseAwayError:
            hashes = None
        if hashes is None:
            return Checked(Entry.WITHHELD)
        digits = await _matching(readings, hashes)
        return Checked(Entry.WITHHELD, readings[digits]) if digits else Checked(Entry.NOT_A_PIN)

    async def _try(self, contact: Contact, readings: dict[str, str]) -> Checked:
        async with self._database.account(self._recorder.session.account_id) as scope:
            pin_hash = (
                await contacts.spend_pin_try(scope, contact, self._tries_a_day)
                if self._counted
                else (await contacts.uncounted_hashes(scope)).get(contact.id)
            )
        if pin_hash is None:
            return Checked(Entry.LOCKED)
        if not (digits := await _matching(readings, [pin_hash])):
            return Checked(Entry.WRONG)
        if self._counted:
            async with self._database.account(self._recorder.session.account_id) as scope:
                await contacts.refund_pin_try(scope, contact)
        self._accepted = digits
        return Checked(Entry.ACCEPTED, readings[digits])


async def _matching(readings: dict[str, str], hashes: list[bytes]) -> str | None:
    for digits in readings:
        if any([await contacts.is_pin(digits, pin_hash) for pin_hash in hashes]):
            return digits
    return None
