"""Lands a batch of entries in Postgres."""

import logging
from collections.abc import Sequence
from uuid import UUID

import asyncpg

from knowledge.database import Database
from knowledge.journal.entries import Entry, Failure

logger = logging.getLogger(__name__)

# About the row itself: sending it again would never help.
_REJECTED = (asyncpg.DataError, asyncpg.IntegrityConstraintViolationError, asyncpg.ProgramLimitExceededError)


async def write_entries(
    database: Database, account_id: UUID, session_id: UUID, entries: Sequence[Entry]
) -> None:
    """One transaction if it can be. An entry that Postgres rejects takes no other with it."""

    async def written(batch: Sequence[Entry]) -> bool:
        try:
            async with database.account(account_id) as scope:
                for entry in batch:
                    await entry.write(scope, session_id)
        except _REJECTED:
            logger.warning("Postgres rejected a write of session %s", session_id, exc_info=True)
            return False
        return True

    if await written(entries):
        return
    for entry in entries:
        if await written([entry]):
            continue
        # If the call was erased meanwhile, Postgres takes the outcome and not the words.
        bare = entry.without_speech()
        if bare == entry or not (bare and await written([bare])):
            await written([Failure(stage="journal", message=f"Postgres rejected a {entry.type} entry.")])
