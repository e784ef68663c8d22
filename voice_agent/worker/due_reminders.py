"""Speaks the owner's reminders when they are due, or behind the greeting. One that is cut short stays a notice."""

import asyncio
import contextlib
from typing import NoReturn
from uuid import UUID

from knowledge import notices, schedules
from knowledge.database import Database, DatabaseAwayError
from voice_agent.conversation.voice_conversation import SpokenConversation

_LOOK_SECONDS = 1


async def keep_speaking(database: Database, account_id: UUID, conversation: SpokenConversation) -> NoReturn:
    turn_state, begun = conversation.turn_state, set[UUID]()
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with contextlib.suppress(DatabaseAwayError):
            async with database.account(account_id) as scope:
                due = await schedules.reminders_waiting(scope)
            for notice in (one for one in due if one.id not in begun):
                # Nobody speaks before the greeting either, when the owner may not have arrived.
                while conversation.busy or turn_state.asking or not turn_state.attended:
                    await asyncio.sleep(0.05)
                begun.add(notice.id)
                if not (await turn_state.say(notice.text)).interrupted:
                    async with database.account(account_id) as scope:
                        await notices.mark_delivered(scope, notice.id)
