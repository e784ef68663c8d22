"""Tells the owner how the calls that they asked for went. If they have gone by then, a notice does."""

import asyncio
import contextlib
from typing import NoReturn
from uuid import UUID

from knowledge import calls
from knowledge.database import Database, DatabaseAwayError
from voice_agent.conversation.turn_state import TurnState


async def keep_speaking(
    database: Database, account_id: UUID, placed: set[UUID], turn_state: TurnState
) -> NoReturn:
    """`placed` grows as calls are placed, and each leaves it once it is told."""
    while True:
        await asyncio.sleep(1)
        for session_id in list(placed):
            with contextlib.suppress(DatabaseAwayError):
                async with database.account(account_id) as scope:
                    found = await calls.recent(scope, session_id=session_id)
                if found and found[0].end_reason:
                    placed.discard(session_id)
                    await turn_state.until_open_for_news()
                    turn_state.say(found[0].outcome())
