"""Speaks the answers of a conversation's subagents. One that the owner does not hear out stays a notice."""

import asyncio
import contextlib
from typing import NoReturn
from uuid import UUID

from knowledge import delegation, notices
from knowledge.database import Database, DatabaseAwayError
from knowledge.sessions import Session
from voice_agent.conversation.turn_state import TurnState

_LOOK_SECONDS = 1


async def keep_speaking(database: Database, session: Session, turn_state: TurnState) -> NoReturn:
    begun: set[UUID] = set()
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with contextlib.suppress(DatabaseAwayError):
            async with database.account(session.account_id) as scope:
                waiting = await delegation.answers_waiting(scope, session.id)
            for notice in (one for one in waiting if one.id not in begun):
                await turn_state.until_open_for_news()
                begun.add(notice.id)
                if not (await turn_state.say(notice.text)).interrupted:
                    async with database.account(session.account_id) as scope:
                        await notices.mark_delivered(scope, notice.id)
