"""Where a client's audio comes from."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import NoReturn

import numpy as np
from livekit import rtc

from policy.errors import UnavailableError
from voice_agent.runtime.audio import Samples

SAMPLE_RATE = 24000
_FRAME = SAMPLE_RATE // 50
_BUFFER_MS = 200


class PlayedMicrophone:
    """Sends what it is given, and silence in between, as an open microphone would."""

    def __init__(self) -> None:
        self._source = rtc.AudioSource(SAMPLE_RATE, 1, queue_size_ms=_BUFFER_MS)
        self.track = rtc.LocalAudioTrack.create_audio_track("microphone", self._source)
        self._unsent: Samples = np.zeros(0, np.int16)
        self._sending = asyncio.create_task(self._send())

    async def play(self, samples: Samples) -> None:
        """Returns when the last of it has left."""
        self._unsent = samples
        while len(self._unsent) and not self._sending.done():
            await asyncio.sleep(0.02)
        await asyncio.sleep(2 * _BUFFER_MS / 1000)

    async def aclose(self) -> None:
        self._sending.cancel()
        await asyncio.wait([self._sending])
        await self._source.aclose()

    async def _send(self) -> NoReturn:
        while True:
            part, self._unsent = self._unsent[:_FRAME], self._unsent[_FRAME:]
            frame = np.pad(part, (0, _FRAME - len(part)))
            await self._source.capture_frame(rtc.AudioFrame(frame.tobytes(), SAMPLE_RATE, 1, _FRAME))


@contextlib.contextmanager
def real_microphone() -> Iterator[rtc.LocalAudioTrack]:
    """The system's default microphone, with echo cancelled. The room's audio goes to its speaker meanwhile."""
    missing = UnavailableError(
        "No microphone was found.",
        'Use `talk --say "Hello"` or `talk --audio FILE`, or `room-token` to talk from a browser.',
    )
    try:
        devices = rtc.PlatformAudio()
    except rtc.PlatformAudioError:
        raise missing from None
    with contextlib.closing(devices):
        if not devices.recording_devices():
            raise missing
        with contextlib.closing(devices.create_audio_source()) as source:
            yield rtc.LocalAudioTrack.create_audio_track("microphone", source)
