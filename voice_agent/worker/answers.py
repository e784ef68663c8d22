"""Speaks the answers of a conversation's subagents. What the owner is not there to hear stays a notice."""

import asyncio
import contextlib
from typing import NoReturn

from knowledge import delegation, notices
from knowledge.database import Database, DatabaseAwayError
from knowledge.sessions import Session
from voice_agent.conversation.floor import Floor

_LOOK_SECONDS = 1


async def keep_speaking(database: Database, session: Session, floor: Floor) -> NoReturn:
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with contextlib.suppress(DatabaseAwayError):
            async with database.account(session.account_id) as scope:
                waiting = await delegation.answers_waiting(scope, session.id)
            for notice_id in waiting:
                await floor.until_free()
                async with database.account(session.account_id) as scope:
                    notice = await notices.deliver(scope, notice_id)
                if notice:
                    await floor.say(notice.text)
