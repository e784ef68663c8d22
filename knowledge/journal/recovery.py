"""Finishes what dead processes left: any process may do this, at any time."""

import asyncio
import logging
import time
from pathlib import Path
from typing import NoReturn
from uuid import UUID

from knowledge import notices
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.batch import write_entries
from knowledge.journal.entries import Failure, Heard, replaces_heard
from knowledge.journal.spool import Spool
from knowledge.journal.wrap_up import settle_calls
from knowledge.learning import analysis
from knowledge.recall import index

logger = logging.getLogger(__name__)

_EVERY_SECONDS = 2


async def recover(database: Database, spool_folder: Path, lost_seconds: float) -> None:
    """Land orphaned spools, and close as lost each session whose process is gone."""
    for spool in Spool.orphans(spool_folder):
        async with database.account(spool.account_id) as scope:
            ours = await scope.records("journal.sessions", None, spool.session_id, spool.session_id, 1, True)
        if not ours:
            # A spool of another database waits until DATABASE_URL points there again.
            async with database.operator() as scope:
                if await scope.value("erasures.was_deleted", spool.account_id, spool.session_id):
                    spool.remove()
            continue
        entries, damaged = spool.read()
        latest = next(filter(replaces_heard, reversed(entries)), None)
        entries = [entry for entry in entries if entry is latest or not isinstance(entry, Heard)]
        if damaged:
            message = f"{damaged} spooled entries were damaged on disk."
            entries.append(Failure(id="damaged-spool", stage="journal", message=message))
        await write_entries(database, spool.account_id, spool.session_id, entries)
        await _lose(database, spool.account_id, spool.session_id)
        spool.remove()
    # A process on another machine leaves no spool here, only a heartbeat that has stopped.
    async with database.operator() as scope:
        silent = await scope.records("sessions.silent", lost_seconds)
        await scope.run("sessions.forget_unused")
    for account_id, session_id in silent:
        await _lose(database, account_id, session_id)
    await settle_calls(database)


async def keep_recovering(database: Database, spool_folder: Path, lost_seconds: float) -> NoReturn:
    reached_at = time.monotonic()
    # After an outage: the last time before it at which Postgres was reached, and the last at which it was not.
    outage: tuple[float, float] | None = None
    while True:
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


async def _lose(database: Database, account_id: UUID, session_id: UUID) -> None:
    async with database.account(account_id) as scope:
        if await scope.value("sessions.lose", session_id):
            await scope.run("journal.abandon_tools", session_id)
            await index.index_session(scope, session_id)
            await analysis.after_failure(scope, session_id)
            text = f"Session {session_id} was lost: its process died."
            await notices.post(scope, "session_lost", str(session_id), text, session_id)
