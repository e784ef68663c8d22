"""A call's audio on its way into a room, and the room's on its way out. Neither keeps a buffer of its own."""

import asyncio
import math
import time
from collections import deque
from typing import NoReturn

import numpy as np
from livekit import rtc

from telephony.connection import PhoneCall
from voice_agent.runtime.audio import Samples

_FRAME_SECONDS = 0.02
# With no audio for this long, the other party is taken to send none, as on hold.
_GAP_SECONDS = 0.1
_MOST_WAITING_SECONDS = 2
# No sample of a silent frame is louder.
_SILENT_LEVEL = 32
# A silence as long as this is not a gap between words.
_PAUSE_SECONDS = 0.3
_MIXED_FRAMES = 10


class Uplink:
    """Audio goes on as it comes, and the listener's jitter buffer evens it out. A queue here would be a second one."""

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._source = rtc.AudioSource(sample_rate, 1, queue_size_ms=0)
        self.track = rtc.LocalAudioTrack.create_audio_track("microphone", self._source)
        self._waiting = bytearray()
        self._came = asyncio.Event()

    def add(self, pcm: bytes) -> None:
        self._waiting += pcm
        del self._waiting[: -2 * self._rate * _MOST_WAITING_SECONDS]
        self._came.set()

    async def run(self) -> NoReturn:
        # Without a queue, a source takes exactly 10 ms at a time.
        size, patience = 2 * self._rate // 100, _GAP_SECONDS
        self._waiting.clear()
        sent_until = time.monotonic()
        while True:
            self._came.clear()
            try:
                async with asyncio.timeout(sent_until + patience - time.monotonic()):
                    await self._came.wait()
            except TimeoutError:
                pass
            if self._came.is_set():
                sent_until, patience = time.monotonic(), _GAP_SECONDS
            else:
                # A track's clock counts what is sent. After a gap all would seem late, and be buffered for longer.
                frames = max(1, int((time.monotonic() - sent_until) / _FRAME_SECONDS))
                self.add(bytes(2 * size * frames))
                sent_until, patience = sent_until + frames * _FRAME_SECONDS, _FRAME_SECONDS
            while len(self._waiting) >= size:
                frame = rtc.AudioFrame(self._waiting[:size], self._rate, 1, size // 2)
                del self._waiting[:size]
                await self._source.capture_frame(frame)

    async def aclose(self) -> None:
        await self._source.aclose()


class Downlink:
    """Mixes a room's tracks. The one that last began to sound sets the pace, so a single voice waits for nothing."""

    def __init__(self, call: PhoneCall) -> None:
        # False until the call is answered.
        self.open = False
        self._call = call
        self._leader: rtc.Track | None = None
        self._others: dict[rtc.Track, deque[Samples]] = {}
        self._sounded_at = -math.inf

    async def play(self, track: rtc.Track) -> None:
        """Until it is cancelled, or the track ends."""
        stream = rtc.AudioStream(
            track,
            sample_rate=self._call.sample_rate,
            num_channels=1,
            frame_size_ms=round(1000 * _FRAME_SECONDS),
        )
        self._others[track] = deque(maxlen=_MIXED_FRAMES)
        try:
            async for event in stream:
                mixed = self.mix(track, np.frombuffer(event.frame.data, np.int16))
                if self.open and mixed is not None:
                    await self._call.play(mixed.tobytes())
        finally:
            del self._others[track]
            if self._leader is track:
                self._leader = None
            await stream.aclose()

    def mix(self, track: rtc.Track, samples: Samples) -> Samples | None:
        """What is to be played now that this frame has come."""
        now = time.monotonic()
        sounds = samples.max() > _SILENT_LEVEL or samples.min() < -_SILENT_LEVEL
        paused = now - self._sounded_at > _PAUSE_SECONDS
        if self._leader is None or (sounds and paused):
            self._leader = track
        if track is not self._leader:
            if sounds:
                self._others[track].append(samples.copy())
            return None
        others = [frames.popleft() for frames in self._others.values() if frames]
        if sounds:
            self._sounded_at = now
        if not others:
            return samples
        mixed: Samples = np.sum([samples, *others], axis=0).clip(-32768, 32767).astype(np.int16)
        return mixed
