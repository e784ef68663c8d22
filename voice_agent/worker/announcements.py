"""What the owner is told without asking: reminders, how their calls went, and their subagents' answers.

Other processes leave these in Postgres. One that the owner does not hear out stays a notice.
"""

import asyncio
import contextlib
from typing import NamedTuple, NoReturn
from uuid import UUID

from knowledge import calls, delegation, notices, schedules
from knowledge.database import Database, DatabaseAwayError, Scope
from voice_agent.conversation.join import Joined
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.tools.builtin.delegation import DELEGATE

_POLL_SECONDS = 1


class _News(NamedTuple):
    id: UUID
    text: str
    is_notice: bool
    # The call or the run's session that it tells of.
    source: UUID | None


async def announce(
    database: Database, joined: Joined, conversation: VoiceConversation, placed: set[UUID]
) -> NoReturn:
    """`placed` gains the session of each call that the conversation places."""
    account_id, begun = joined.recorder.session.account_id, set[UUID]()
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        with contextlib.suppress(DatabaseAwayError):
            async with database.account(account_id) as scope:
                waiting = await _waiting(scope, joined, placed - begun)
            for news in (one for one in waiting if one.id not in begun):
                await conversation.turns.until(lambda state: state.may_announce)
                begun.add(news.id)
                joined.recorder.note_read([news.source])
                if not (await conversation.speaker.say(news.text)).interrupted and news.is_notice:
                    async with database.account(account_id) as scope:
                        await notices.mark_delivered(scope, news.id)


async def _waiting(scope: Scope, joined: Joined, placed: set[UUID]) -> list[_News]:
    session = joined.recorder.session
    due = [] if session.is_test else await schedules.reminders_waiting(scope)
    answers = await delegation.answers_waiting(scope, session.id) if joined.gate.offers(DELEGATE) else []
    over = [call for one in placed for call in await calls.recent(scope, session_id=one) if call.end_reason]
    return [
        *(
            _News(notice.id, notice.text, is_notice=True, source=notice.session_id)
            for notice in (*due, *answers)
        ),
        *(_News(call.session_id, call.outcome(), is_notice=False, source=call.session_id) for call in over),
    ]
