"""What a job tells the others in its room, beside speech."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import NoReturn
from uuid import UUID

from livekit import rtc

from voice_agent.conversation import invitation

TICK_SECONDS = 0.1
_TELL_SECONDS = 2


async def publish_state(room: rtc.Room, session_id: UUID, busy: Callable[[], bool]) -> NoReturn:
    published = None
    while True:
        state = {invitation.SESSION: str(session_id), invitation.BUSY: str(busy()).lower()}
        if state != published:
            # It fails while the room reconnects, and is then tried again.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(room.local_participant.set_attributes(state), 5)
                published = state
        await asyncio.sleep(TICK_SECONDS)


async def tell(room: rtc.Room, problem: str) -> None:
    """In an attribute for programs, and in the chat for people."""
    if room.isconnected():
        await if_it_can(room.local_participant.set_attributes({invitation.PROBLEM: problem}))
        await if_it_can(room.local_participant.send_text(problem, topic=invitation.CHAT_TOPIC))


async def if_it_can(request: Awaitable[object]) -> None:
    """A courtesy to a room that may already be gone."""
    with contextlib.suppress(Exception):
        await asyncio.wait_for(request, _TELL_SECONDS)
