"""The apology for when nothing else can speak. It needs no model, no database and no live session."""

import asyncio
import contextlib
from importlib.resources import as_file, files

from livekit import rtc

from voice_agent.runtime import audio

TEXT = "Sorry, something has gone wrong on my side, and I have to hang up. Please try again later."
_SAMPLE_RATE = 24000
# Audio still on its way to the listener is lost if the room is left at once.
_IN_FLIGHT_SECONDS = 0.5


async def play(room: rtc.Room) -> bool:
    """Whether anyone was there to hear it."""
    with as_file(files(__package__) / "apology.ogg") as path:
        samples = audio.read(path, _SAMPLE_RATE)
    source = rtc.AudioSource(_SAMPLE_RATE, 1)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(5 + len(samples) / _SAMPLE_RATE):
            publication = await room.local_participant.publish_track(
                rtc.LocalAudioTrack.create_audio_track("apology", source),
                rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE),
            )
            await publication.wait_for_subscription()
            await source.capture_frame(rtc.AudioFrame(samples.tobytes(), _SAMPLE_RATE, 1, len(samples)))
            await source.wait_for_playout()
            await asyncio.sleep(_IN_FLIGHT_SECONDS)
            return True
    return False
