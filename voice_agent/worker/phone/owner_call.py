"""A call once the owner's PIN is accepted: what is waiting, their messages, and the end if the PIN is revoked."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from knowledge import schedules
from knowledge.database import Database, DatabaseAwayError
from knowledge.sessions import EndReason
from voice_agent.conversation import inbox_reading
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Ended
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.tools.builtin.schedules import LIST
from voice_agent.tools.entrypoint_tools import READ_MESSAGES
from voice_agent.tools.tool import Caller, Tool
from voice_agent.worker import announcements

_POLL_SECONDS = 1
_MESSAGES_AT_ONCE = 5
_READING_SECONDS = 900


def read_messages_tool(owner_call: Callable[[], "OwnerCall"]) -> Tool:
    async def read(_: Caller, given: dict[str, Any]) -> str:
        return await owner_call().read_messages(given)

    description = (
        "Read out the inbox: callers' messages, missed calls, new bookings and unanswered questions."
    )
    return Tool(
        READ_MESSAGES,
        description,
        inbox_reading.ARGUMENTS,
        read,
        seconds=_READING_SECONDS,
        speaks=True,
        private=True,
    )


class OwnerCall:
    def __init__(
        self,
        database: Database,
        joined: Joined,
        conversation: VoiceConversation,
        tasks: Tasks,
    ) -> None:
        self._database = database
        self._joined = joined
        self._session = joined.recorder.session
        self._conversation = conversation
        self._tasks = tasks

    def begin(self, still_holds: Callable[[], Awaitable[bool]]) -> None:
        self._tasks.start(self._end_when_revoked(still_holds))
        self._tasks.start(self._tell_what_waits())

    async def read_messages(self, given: dict[str, Any]) -> str:
        """Word for word, by code. An item counts as seen only once it has been heard to its end."""
        joined, speaker, session = self._joined, self._conversation.speaker, self._session
        async with self._database.account(session.account_id) as scope:
            reading = await inbox_reading.read(
                scope,
                session.agent_id,
                given,
                _MESSAGES_AT_ONCE,
                joined.language.code,
                joined.time_zone,
                aloud=True,
            )
        joined.recorder.note_read(inbox_reading.sources(reading.items))
        for told, (item, sentence) in enumerate(zip(reading.items, reading.sentences, strict=True)):
            line = sentence if told else f"{reading.opening} {sentence}".strip()
            if not self._conversation.turns.state.user.present or (await speaker.say(line)).interrupted:
                return f"The owner interrupted the last of these. {reading.for_the_model(told + 1)}"
            if not session.is_test:
                async with self._database.account(session.account_id) as scope:
                    await inbox_reading.mark_heard(scope, [item])
        ending = joined.phrases.more_messages if reading.more else joined.phrases.no_more_messages
        speaker.say(ending if reading.items else reading.opening or ending)
        return f"This has been read out. {reading.for_the_model()}"

    async def _tell_what_waits(self) -> None:
        turns, line = self._conversation.turns, self._joined.phrases.how_can_i_help
        with contextlib.suppress(DatabaseAwayError):
            line = await self._what_waits()
        await turns.until(lambda state: state.may_announce and not state.scripted)
        self._conversation.speaker.say(line)
        if self._joined.gate.offers(LIST):
            await announcements.announce(self._database, self._joined, self._conversation, set())

    async def _what_waits(self) -> str:
        """Nothing is counted that the session may not read."""
        phrases, offers, sentences, keys = self._joined.phrases, self._joined.gate.offers, [], []
        if offers(READ_MESSAGES):
            async with self._database.account(self._session.account_id) as scope:
                count, others = await inbox_reading.news(
                    scope, self._session.agent_id, self._joined.language.code
                )
            sentences.append(phrases.new_messages[min(count, 2)].format(count=count))
            sentences += [others] if others else []
            keys += [phrases.key_for_messages] if count or others else []
        if offers(LIST):
            async with self._database.account(self._session.account_id) as scope:
                coming = await schedules.every(scope, self._session.agent_id)
            soon = datetime.now(UTC) + timedelta(days=1)
            if count := sum(
                bool(one.reminder and not one.paused_by and one.next_at and one.next_at < soon)
                for one in coming
            ):
                sentences.append(phrases.reminders_soon[min(count, 2) - 1].format(count=count))
                keys.append(phrases.key_for_reminders)
        return " ".join([*sentences, *(keys or [phrases.how_can_i_help])])

    async def _end_when_revoked(self, still_holds: Callable[[], Awaitable[bool]]) -> None:
        """The call cannot go on as a stranger's, since the model has read the owner's memories."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            with contextlib.suppress(DatabaseAwayError):
                if not await still_holds():
                    break
        self._conversation.turns.send(Ended(EndReason.PIN_REVOKED))
