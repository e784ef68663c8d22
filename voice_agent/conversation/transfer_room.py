"""What a call's job and the others in a second room of the call tell each other. None of it is stored."""

import asyncio
from typing import Literal

from livekit import rtc
from pydantic import BaseModel

# An attribute of the job's participant, once it takes the RPCs and the text below.
READY = "voice_agent.transfer.ready"
# Of a console that rings. The first returns a `Briefing`, and the last takes the answer's text.
BRIEFING, ACCEPT, DECLINE, REPLY = (
    f"voice_agent.transfer.{name}" for name in ("briefing", "accept", "decline", "reply")
)
# Of a listener.
TAKE_OVER = "voice_agent.transfer.take_over"
# An attribute of the job's participant: the outcome, just before the room closes.
OUTCOME = "voice_agent.transfer.outcome"
# An attribute of the job's participant on a call back, once the other party has picked up.
ANSWERED = "voice_agent.transfer.answered"
# A data packet from the server to the call's own room. It only makes the job look at its rows.
LISTENER_ADDED = "voice_agent.listener_added"
# Text between the job and a simulated person: each `Line` that was said, and that person's words.
TEXT_TOPIC = "voice_agent.transfer"
LONGEST_ANSWER = 400
_CONNECT_SECONDS = 10

Question = Literal["pickup", "decision", "answer", "read_back"]


class Briefing(BaseModel, frozen=True):
    """The caller's own words, which prove nothing."""

    name: str = ""
    reason: str = ""


class Line(BaseModel, frozen=True):
    text: str
    asks: Question | None = None


async def connect(room: rtc.Room, url: str, token: str) -> None:
    """A cancellation waits for it. LiveKit's library ends the process if a connection is left half made."""
    connecting = asyncio.create_task(
        room.connect(url, token, rtc.RoomOptions(connect_timeout=_CONNECT_SECONDS))
    )
    try:
        await asyncio.shield(connecting)
    finally:
        await asyncio.wait([connecting])
