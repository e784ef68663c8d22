"""The ways in which any session ends, whoever is on it."""

import asyncio
import contextlib

from livekit import rtc

from knowledge.sessions import EndReason
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Ended
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.worker import room_status

STALLED = "The agent took too long to answer."
# For the last of the goodbye to reach the listener.
_AFTER_GOODBYE_SECONDS = 0.7
# The line drops even if the goodbye never comes, or is talked over.
_GOODBYE_SECONDS = 20


async def until_ended(room: rtc.Room, joined: Joined, turns: TurnMachine, stop: asyncio.Event) -> EndReason:
    """Meanwhile the room is told whether the agent is busy."""
    tasks = Tasks(turns, essential=True)
    tasks.start(room_status.publish_busy(room, joined, turns))
    tasks.start(_end_after_goodbye(joined, turns))
    tasks.start(_end_at_shutdown(stop, turns))
    try:
        while (reason := turns.state.end_reason) is None:
            await turns.changed()
        return reason
    finally:
        tasks.cancel()


async def _end_after_goodbye(joined: Joined, turns: TurnMachine) -> None:
    while True:
        # A tool sets it, so the end of that tool's call wakes this.
        await turns.until(lambda _: joined.farewell.is_set())
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_GOODBYE_SECONDS):
                # A goodbye is taken back for the sake of a message that it promised.
                await turns.until_steady(
                    lambda state: not (state.busy and joined.farewell.is_set()), _AFTER_GOODBYE_SECONDS
                )
        if joined.farewell.is_set():
            turns.send(Ended(EndReason.AGENT_ENDED))
            return


async def _end_at_shutdown(stop: asyncio.Event, turns: TurnMachine) -> None:
    await stop.wait()
    turns.send(Ended(EndReason.SHUTDOWN))
