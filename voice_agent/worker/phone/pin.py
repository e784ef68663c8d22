"""A contact's PIN. What is keyed as one goes nowhere else."""

from enum import Enum, auto

from knowledge import audit, contacts
from knowledge.contacts import Contact
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.entries import Audited
from knowledge.journal.recorder import Recorder
from voice_agent.runtime.settings import Settings

_SHORTEST = 4


class Entry(Enum):
    NOT_A_PIN = auto()
    ACCEPTED = auto()
    ALREADY_ACCEPTED = auto()
    WRONG = auto()
    LOCKED = auto()
    # It is, or may be, the PIN of someone whom this call cannot be verified as.
    WITHHELD = auto()


class PinCheck:
    def __init__(
        self, database: Database, recorder: Recorder, contact: Contact | None, settings: Settings
    ) -> None:
        self._database = database
        self._recorder = recorder
        self._contact = contact
        self._counted = not recorder.session.is_test
        self._tries = settings.pin_tries
        self._tries_a_day = settings.daily_pin_tries
        self._screenings_a_day = settings.daily_pin_screenings
        self._accepted: str | None = None

    async def check(self, keys: str) -> Entry:
        """From a contact who has a PIN, every entry long enough is a try: a wrong one is close to the right one."""
        digits = keys.rstrip("#")
        if self._accepted is not None and self._accepted in digits:
            return Entry.ALREADY_ACCEPTED
        if self._accepted or self._contact is None or not self._contact.has_pin or len(digits) < _SHORTEST:
            return Entry.WITHHELD if await self._may_be_a_pin(digits) else Entry.NOT_A_PIN
        self._tries -= 1
        try:
            outcome = await self._try(self._contact, digits) if self._tries >= 0 else Entry.LOCKED
        except DatabaseAwayError:
            outcome = Entry.LOCKED
        session = self._recorder.session
        decision = audit.Decision(
            kind=audit.Kind.JOIN,
            agent_id=session.agent_id,
            session_id=session.id,
            channel=session.channel,
            decision="allowed" if outcome is Entry.ACCEPTED else "refused",
            reason={Entry.ACCEPTED: "the PIN is right", Entry.WRONG: "the PIN is wrong"}.get(
                outcome, "no PIN can be tried now"
            ),
        )
        self._recorder.record(Audited(decisions=(decision,)))
        return outcome

    async def _may_be_a_pin(self, digits: str) -> bool:
        """A contact may ring from a borrowed phone, or with their number withheld, and key their PIN all the same."""
        if not contacts.PIN.fullmatch(digits):
            return False
        try:
            async with self._database.account(self._recorder.session.account_id) as scope:
                hashes = (
                    await contacts.hashes_to_screen(scope, self._screenings_a_day)
                    if self._counted
                    else list((await contacts.uncounted_hashes(scope)).values())
                )
        except DatabaseAwayError:
            return True
        return hashes is None or any([await contacts.is_pin(digits, pin_hash) for pin_hash in hashes])

    async def _try(self, contact: Contact, digits: str) -> Entry:
        async with self._database.account(self._recorder.session.account_id) as scope:
            pin_hash = (
                await contacts.spend_pin_try(scope, contact, self._tries_a_day)
                if self._counted
                else (await contacts.uncounted_hashes(scope)).get(contact.id)
            )
        if pin_hash is None:
            return Entry.LOCKED
        if not await contacts.is_pin(digits, pin_hash):
            return Entry.WRONG
        if self._counted:
            async with self._database.account(self._recorder.session.account_id) as scope:
                await contacts.refund_pin_try(scope, contact)
        self._accepted = digits
        return Entry.ACCEPTED
