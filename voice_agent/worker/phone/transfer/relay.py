"""Audio from a participant of one room to a track of another. It is neither examined nor kept."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable
from typing import NoReturn

from livekit import rtc

from voice_agent.conversation.audio_track import SAMPLE_RATE

_FRAME_MS = 20
# After a stall, frames come in a burst. Queued whole, they would delay all that follows for the rest of the call.
_MOST_QUEUED_SECONDS = 0.12
_LOOK_SECONDS = 0.05


async def audio_of(
    room: rtc.Room, identity: str, sample_rate: int = SAMPLE_RATE
) -> AsyncGenerator[rtc.AudioFrame]:
    """Without end: a participant who reconnects has a new track."""
    while True:
        if track := _track_of(room, identity):
            stream = rtc.AudioStream(track, sample_rate=sample_rate, num_channels=1, frame_size_ms=_FRAME_MS)
            async with contextlib.aclosing(stream):
                async for event in stream:
                    yield event.frame
                    if _track_of(room, identity) is not track:
                        break
        await asyncio.sleep(_LOOK_SECONDS)


async def relay(
    frames: AsyncGenerator[rtc.AudioFrame], to: rtc.AudioSource, passes: Callable[[], bool] = lambda: True
) -> NoReturn:
    async with contextlib.aclosing(frames):
        async for frame in frames:
            if passes() and to.queued_duration < _MOST_QUEUED_SECONDS:
                await to.capture_frame(frame)
    raise AssertionError("the frames have no end")


def _track_of(room: rtc.Room, identity: str) -> rtc.Track | None:
    if not room.isconnected():
        return None
    own = room.local_participant
    participant = own if identity == own.identity else room.remote_participants.get(identity)
    tracks = [one.track for one in participant.track_publications.values()] if participant else []
    return next((one for one in reversed(tracks) if one and one.kind == rtc.TrackKind.KIND_AUDIO), None)
