"""The one way from a live session to storage."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from uuid import UUID

from knowledge import usage
from knowledge.database import Database
from knowledge.journal.batch import write_entries
from knowledge.journal.call_entries import ConfirmedMessage, ConsentGiven, DroppedMessage, Withdrawal
from knowledge.journal.caller_entries import CallClaimed, IntakeGiven, NotRemembered, Remembered
from knowledge.journal.entries import (
    ENTRY,
    End,
    Entry,
    Failure,
    Heard,
    ToolEvent,
    Turn,
    Usage,
    replaces_heard,
)
from knowledge.journal.event import Event
from knowledge.journal.reading_entries import Read
from knowledge.journal.redaction import Redaction
from knowledge.journal.run_entries import Written
from knowledge.journal.spool import LiveSpool
from knowledge.sessions import EndReason, Session
from policy import consent
from policy.channels import PHONE_CHANNELS, Channel
from policy.mentions import Finder

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5
_BATCH = 200
# If the reserve does not take them either, entries last as long as their process. A job may take 300 s to end.
_LAST_COPY_SECONDS = 240
_SPOOL_FULL = (
    "Postgres was away and the spool was full (VOICE_AGENT_SPOOL_BYTES): entries from here are missing."
)


class Recorder:
    """Takes entries without waiting. Each stays in memory and in the spool until Postgres has it."""

    def __init__(
        self,
        database: Database,
        session: Session,
        spool_folder: Path,
        *,
        spool_bytes: int,
        heartbeat_seconds: float,
        daily_tokens: int,
    ) -> None:
        self.session = session
        # Told of each entry that is kept, after consent and redaction. It must not wait or raise.
        self.observer: Callable[[Entry], None] | None = None
        self.has_read = False
        self._database = database
        self._spool = LiveSpool(spool_folder, session.account_id, session.id)
        self._spool_bytes = spool_bytes
        self._heartbeat_seconds = heartbeat_seconds
        self._daily_tokens = daily_tokens
        self._pending: list[Entry] = []
        self._heard: Heard | None = None
        self._spooled = 0
        self._consent_settled = False
        self._granted: ConsentGiven | None = None
        # While storing is paused, what waits in memory alone.
        self._held: list[Entry] | None = None
        self._redaction = Redaction()
        self._full = False
        self._ended = False
        self._wake = asyncio.Event()
        self._landed = asyncio.Event()
        self._writing = True
        self._writer = asyncio.create_task(self._write())

    @property
    def has_consent(self) -> bool:
        return self.session.channel not in PHONE_CHANNELS or self._granted is not None

    @property
    def keeps_speech(self) -> bool:
        return self.has_consent and self._held is None

    def pause(self) -> None:
        """No speech reaches Postgres or the disk until `resume`. A withdrawal or the end drops it."""
        self._held = self._held or []

    def resume(self) -> None:
        held, self._held = self._held, None
        for entry in held or ():
            self.record(entry)

    def conceal(self, digits: str) -> None:
        self._redaction.add(digits)

    def note_erased(self, person: Finder) -> None:
        """The erasure cannot reach what is said after it."""
        self._redaction.erased.append(person)

    def note_read(self, sources: Iterable[UUID | None]) -> None:
        """Before the model is shown, or the owner is told, anything of these calls, other sessions or bookings."""
        if named := tuple(dict.fromkeys(filter(None, sources))):
            self.has_read = True
            self.record(Read(sources=named))

    def settle_consent(self, given: ConsentGiven) -> None:
        """The first answer stands, so nothing can raise consent once it was refused or withdrawn."""
        if not (self._consent_settled or self._ended):
            self._consent_settled = True
            self._granted = given if given.status is consent.Status.GRANTED else None
            self._keep(given)

    def withdraw(self, method: consent.Method) -> None:
        """Speech that has not landed is gone at once, and the erasure of the rest goes before every other entry."""
        granted, self._granted = self._granted, None
        if granted is None or self._ended:
            self.resume()
            return
        waiting = [bare for entry in self._pending if (bare := entry.without_speech())]
        self._pending, self._heard, self._spooled = [], None, 0
        self._spool.clear()
        for entry in (Withdrawal(of=granted, method=method), *waiting):
            self._keep(entry)
        self.resume()

    def record(self, given: Entry) -> None:
        if self._held is not None and (given.without_speech() != given or isinstance(given, DroppedMessage)):
            self._held.append(given)
            return
        entry = self._redaction.applied(given) if self._may_keep_whole(given) else given.without_speech()
        if replaces_heard(given):
            self._heard = None
        if entry is None:
            return
        if self._ended:
            logger.warning("A %s entry came after the end of session %s", entry.type, self.session.id)
        elif isinstance(entry, Heard):
            self._heard = entry
            self._spool_heard()
        elif isinstance(entry, ConfirmedMessage | IntakeGiven | Remembered | NotRemembered | CallClaimed):
            # The caller was told that it is stored, so the spool's limit does not apply.
            self._keep(entry)
        elif isinstance(entry, Read):
            # Nor to this: without it, later turns that do fit would be kept from erasure.
            self._keep(entry)
        elif self._spooled + len(line := ENTRY.dump_json(entry)) <= self._spool_bytes:
            self._keep(entry, line)
        elif not self._full:
            self._full = True
            logger.error("The spool of session %s is full", self.session.id)
            self._keep(Failure(stage="journal", message=_SPOOL_FULL if self.keeps_speech else ""))

    async def close(self, reason: EndReason, wait_seconds: float = 5) -> None:
        """End the session. What has not landed in time stays in the spool, for another process to land."""
        if self._ended:
            return
        held, self._held = self._held, None
        for entry in held or ():
            if bare := entry.without_speech():
                self.record(bare)
        self._keep(End(reason=reason))
        self._ended = True
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._landed.wait(), wait_seconds)
        await self._outlast_a_full_disk()
        # Cancelling alone is not enough: `wait_for`, here and in asyncpg, can swallow it on Python 3.11.
        self._writing = False
        self._wake.set()
        self._writer.cancel()
        await asyncio.wait([self._writer])
        self._spool.close(remove=not self._pending)

    async def _outlast_a_full_disk(self) -> None:
        try:
            async with asyncio.timeout(_LAST_COPY_SECONDS):
                while self._pending and not self._spool.secure():
                    await asyncio.sleep(_RETRY_SECONDS)
        except TimeoutError:
            logger.error("Neither Postgres nor the disk took the last entries of session %s", self.session.id)

    def _may_keep_whole(self, entry: Entry) -> bool:
        if self.session.channel is Channel.REFLECTION:
            # Its words repeat other conversations, and would outlive them.
            return not isinstance(entry, Turn | Written | ToolEvent)
        if self.session.channel not in PHONE_CHANNELS:
            return True
        return self._granted is not None and (not isinstance(entry, Event) or entry.at >= self._granted.at)

    def _keep(self, entry: Entry, line: bytes | None = None) -> None:
        line = line or ENTRY.dump_json(entry)
        self._pending.append(entry)
        self._spooled += len(line) + 1
        self._landed.clear()
        self._wake.set()
        self._spool.add(line)
        if self.observer:
            self.observer(entry)

    def _spool_heard(self) -> None:
        if self._heard and self._spooled + len(line := ENTRY.dump_json(self._heard)) <= self._spool_bytes:
            self._spooled += len(line) + 1
            self._spool.add(line)

    async def _write(self) -> None:
        clock = asyncio.get_running_loop().time
        next_beat, away = clock() + self._heartbeat_seconds, False
        while self._writing:
            if not self._pending:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), next_beat - clock())
            self._wake.clear()
            try:
                if clock() >= next_beat:
                    async with self._database.account(self.session.account_id) as scope:
                        await scope.run("sessions.heartbeat", self.session.id)
                        if self._granted and await scope.value("calls.is_erased", self.session.id):
                            self._granted = None
                    next_beat = clock() + self._heartbeat_seconds
                await self._write_batch()
                away = False
            except Exception:
                if not away:
                    logger.warning("Session %s is writing to its spool", self.session.id, exc_info=True)
                away = True
                self._spool.secure()
                await asyncio.to_thread(self._spool.sync)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _write_batch(self) -> None:
        pending = self._pending
        if not (batch := pending[:_BATCH]):
            return
        await write_entries(self._database, self.session.account_id, self.session.id, batch)
        if any(isinstance(entry, Usage) and entry.input_tokens for entry in batch):
            async with self._database.account(self.session.account_id) as scope:
                await usage.warn_near(scope, self._daily_tokens)
        # After a withdrawal this is no longer the list that waits, and all of the new one is still to land.
        del pending[: len(batch)]
        if not self._pending:
            self._spool.clear()
            self._spooled, self._full = 0, False
            self._spool_heard()
            self._landed.set()
