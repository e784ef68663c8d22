"""Where a client's audio comes from."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import NoReturn

import numpy as np
from livekit import rtc

from policy.errors import UnavailableError
from voice_agent.client.noise import Noise, clipped
from voice_agent.runtime.audio import Samples

SAMPLE_RATE = 24000
_BUFFER_MS = 200
_OTHER_WAYS = 'Use `talk --say "Hello"` or `talk --audio FILE`, or `room-token` to talk from a browser.'


class PlayedMicrophone:
    """Sends what it is given, and silence in between, as an open microphone would."""

    def __init__(self, sample_rate: int = SAMPLE_RATE) -> None:
        self._rate = sample_rate
        self._source = rtc.AudioSource(sample_rate, 1, queue_size_ms=_BUFFER_MS)
        self.track = rtc.LocalAudioTrack.create_audio_track("microphone", self._source)
        self._unsent: Samples = np.zeros(0, np.int16)
        self._noise: Samples | None = None
        # When the last samples that were played left the buffer, by time.monotonic.
        self.fell_silent_at = 0.0
        # Longer frames cost less, and blur `fell_silent_at` by their length.
        self.frame_seconds = 0.02
        self._sending = asyncio.create_task(self._send())

    def add_noise(self, noise: Noise) -> None:
        """From now on, under whatever is played and in between."""
        self._noise = noise.samples(self._rate)

    async def play(self, samples: Samples) -> None:
        """Takes samples at SAMPLE_RATE, and returns when the last of them has left."""
        if self._rate != SAMPLE_RATE:
            resampler = rtc.AudioResampler(SAMPLE_RATE, self._rate)
            frames = [*resampler.push(bytearray(samples.tobytes())), *resampler.flush()]
            samples = np.frombuffer(b"".join(bytes(frame.data) for frame in frames), np.int16)
        self._unsent = samples
        while len(self._unsent) and not self._sending.done():
            await asyncio.sleep(0.02)
        await asyncio.sleep(_BUFFER_MS / 1000)
        self.fell_silent_at = time.monotonic()
        await asyncio.sleep(_BUFFER_MS / 1000)

    async def aclose(self) -> None:
        self._sending.cancel()
        await asyncio.wait([self._sending])
        await self._source.aclose()

    async def _send(self) -> NoReturn:
        position = 0
        while True:
            size = round(self._rate * self.frame_seconds)
            part, self._unsent = self._unsent[:size], self._unsent[size:]
            frame = np.pad(part, (0, size - len(part)))
            if self._noise is not None:
                noise = self._noise[np.arange(position, position + size) % len(self._noise)]
                frame, position = clipped(frame.astype(np.int32) + noise), position + size
            await self._source.capture_frame(rtc.AudioFrame(frame.tobytes(), self._rate, 1, size))


@contextlib.contextmanager
def real_microphone(remedy: str = _OTHER_WAYS) -> Iterator[rtc.LocalAudioTrack]:
    """The system's default microphone, with echo cancelled. The room's audio goes to its speaker meanwhile."""
    missing = UnavailableError("No microphone was found.", remedy)
    try:
        devices = rtc.PlatformAudio()
    except rtc.PlatformAudioError:
        raise missing from None
    with contextlib.closing(devices):
        if not devices.recording_devices():
            raise missing
        with contextlib.closing(devices.create_audio_source()) as source:
            yield rtc.LocalAudioTrack.create_audio_track("microphone", source)
