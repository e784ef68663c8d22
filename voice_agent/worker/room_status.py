"""What a job tells the others in its room, beside speech."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import NoReturn

from livekit import rtc

from voice_agent.conversation import invitation
from voice_agent.conversation.join import Joined
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.conversation.turn_state import TurnState

# Between two stages of a turn the agent can be idle for an instant. That does not count.
REST_SECONDS = 0.3
_RETRY_SECONDS = 0.1
_TELL_SECONDS = 2


async def publish_busy(room: rtc.Room, joined: Joined, turns: TurnMachine) -> NoReturn:
    def is_busy(state: TurnState) -> bool:
        return state.busy or joined.farewell.is_set()

    async def publish(busy: str) -> None:
        attributes = {invitation.SESSION: str(joined.recorder.session.id), invitation.BUSY: busy}
        while True:
            # It fails while the room reconnects.
            with contextlib.suppress(Exception):
                async with asyncio.timeout(5):
                    return await room.local_participant.set_attributes(attributes)
            await asyncio.sleep(_RETRY_SECONDS)

    while True:
        await publish("true")
        await turns.until_steady(lambda state: not is_busy(state), REST_SECONDS)
        await publish("false")
        await turns.until(is_busy)


async def tell(room: rtc.Room, problem: str) -> None:
    """In an attribute for programs, and in the chat for people."""
    if room.isconnected():
        await best_effort(room.local_participant.set_attributes({invitation.PROBLEM: problem}))
        await best_effort(room.local_participant.send_text(problem, topic=invitation.CHAT_TOPIC))


async def best_effort(request: Awaitable[object]) -> None:
    """A courtesy to a room that may already be gone."""
    with contextlib.suppress(Exception):
        await asyncio.wait_for(request, _TELL_SECONDS)
