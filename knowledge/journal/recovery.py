"""Finishes what dead processes left: any process may do this, at any time."""

import asyncio
import contextlib
import errno
import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn
from uuid import UUID

from knowledge import costs, notices
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal import reserve, set_aside
from knowledge.journal.batch import write_entries
from knowledge.journal.entries import Entry, Failure, Heard, replaces_heard
from knowledge.journal.event import Event
from knowledge.journal.spool import Spool
from knowledge.journal.wrap_up import settle_calls
from knowledge.learning import analysis
from knowledge.recall import index

logger = logging.getLogger(__name__)

_EVERY_SECONDS = 2
# They say nothing of the file, which is tried again.
_PASSING = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOLCK)


async def recover(database: Database, spool_folder: Path, lost_seconds: float) -> None:
    """Land orphaned spools, and close as lost each session whose process is gone."""
    paths = sorted(spool_folder.glob("*_*.jsonl"))
    spools = [(path, *ids) for path in paths if (ids := set_aside.ids_of(path))]
    failures = []
    for path, account_id, session_id in spools:
        with _going_on(session_id):
            if cause := await _land(database, path, account_id, session_id):
                failures.append((path, account_id, session_id, cause))
    # A process on another machine leaves no spool here, only a heartbeat that has stopped.
    async with database.operator() as scope:
        silent = await scope.records("sessions.silent", lost_seconds)
        await scope.run("sessions.forget_unused")
    for account_id, session_id in silent:
        with _going_on(session_id):
            await _lose(database, account_id, session_id)
    for path, account_id, session_id, cause in failures:
        with _going_on(session_id):
            await set_aside.put(database, path, account_id, session_id, cause)
    await settle_calls(database)
    await set_aside.discard_erased(database, spool_folder)


async def keep_recovering(database: Database, spool_folder: Path, lost_seconds: float) -> NoReturn:
    reached_at = time.monotonic()
    # After an outage: the last time before it at which Postgres was reached, and the last at which it was not.
    outage: tuple[float, float] | None = None
    while True:
        await asyncio.to_thread(reserve.fill, spool_folder)
        now = time.monotonic()
        if outage and now - outage[1] > lost_seconds:
            outage = None
        try:
            # Live sessions could send no heartbeat either, and a call that is taken for lost is hung up on.
            await recover(database, spool_folder, lost_seconds + (now - outage[0] if outage else 0))
            reached_at = now
        except DatabaseAwayError:
            outage = (outage[0] if outage else reached_at, time.monotonic())
            logger.debug("Recovery waits for Postgres")
        except Exception:
            logger.exception("Recovery failed")
        await asyncio.sleep(_EVERY_SECONDS)


@contextlib.contextmanager
def _going_on(session_id: UUID) -> Iterator[None]:
    """One session's fault keeps no other from being recovered."""
    try:
        yield
    except DatabaseAwayError:
        raise
    except Exception:
        logger.exception("Session %s could not be recovered", session_id)


async def _land(database: Database, path: Path, account_id: UUID, session_id: UUID) -> str | None:
    """Returns why the spool has to be set aside, if it does."""
    with contextlib.ExitStack() as stack:
        spool, cause = None, None
        try:
            if (spool := stack.enter_context(Spool.orphan(path))) is None:
                return None
            entries, damaged = spool.read()
        except OSError as error:
            if error.errno in _PASSING:
                raise
            entries, damaged, cause = [], 0, error.strerror
        async with database.account(account_id) as scope:
            ours = await scope.records("journal.sessions", None, session_id, session_id, 1, True)
        if not ours:
            # A spool of another database waits until DATABASE_URL points there again.
            async with database.operator() as scope:
                if await scope.value("erasures.was_deleted", account_id, session_id):
                    set_aside.remove(path)
            return None
        if spool is None:
            # Without its lock, only the heartbeat tells whether its process is gone.
            return cause if ours[0]["status"] == "ended" else None
        if damaged and not entries:
            cause = "the file is damaged"
        try:
            await _write(database, account_id, session_id, entries, damaged)
        except DatabaseAwayError:
            raise
        except Exception as error:
            # Its text may quote what was said.
            cause = f"writing them ended in {type(error).__name__}"
        await _lose(database, account_id, session_id)
        if last := max((entry.at for entry in entries if isinstance(entry, Event)), default=None):
            async with database.account(account_id) as scope:
                if await scope.value("sessions.lasted_until", session_id, last):
                    await costs.mark_stale(scope, session_id)
        if cause is None:
            spool.remove()
        return cause


async def _write(
    database: Database, account_id: UUID, session_id: UUID, entries: Sequence[Entry], damaged: int
) -> None:
    latest = next(filter(replaces_heard, reversed(entries)), None)
    kept = [entry for entry in entries if entry is latest or not isinstance(entry, Heard)]
    if damaged:
        message = f"{damaged} spooled entries were damaged on disk."
        kept.append(Failure(id="damaged-spool", stage="journal", message=message))
    await write_entries(database, account_id, session_id, kept)


async def _lose(database: Database, account_id: UUID, session_id: UUID) -> None:
    async with database.account(account_id) as scope:
        if await scope.value("sessions.lose", session_id):
            await scope.run("journal.abandon_tools", session_id)
            await index.index_session(scope, session_id)
            await analysis.after_failure(scope, session_id)
            text = f"Session {session_id} was lost: its process died."
            await notices.post(scope, "session_lost", str(session_id), text, session_id)
