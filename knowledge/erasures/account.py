"""Deleting an account whole."""

from pathlib import Path
from uuid import UUID

from knowledge import jobs, tables
from knowledge.database import Database
from knowledge.journal import set_aside
from knowledge.queries import query
from knowledge.tables import patiently, quoted
from policy.errors import RefusedError


async def delete(database: Database, account_id: UUID, spool_folder: Path, lost_seconds: float) -> None:
    async with database.operator() as scope:
        await tables.lift_limits(scope)
        if await scope.value("erasures.live_sessions", lost_seconds, account_id):
            raise RefusedError(
                "The account is in a conversation or a call, and nothing was deleted.",
                "Wait until it is over, or end it with `voice-agent stop`.",
            )
        await patiently(scope, query("erasures.delete_account"), account_id)
        # Foreign keys have taken nearly all. This is for a table that has none.
        for table in await tables.every(scope):
            if table.of_accounts:
                statement = f"DELETE FROM {quoted(table.name)} WHERE {table.account_column} = $1"
                await patiently(scope, statement, account_id)
        await jobs.discard(scope, account_id)
    for path in spool_folder.glob(f"{account_id}_*"):
        set_aside.remove(path)
