"""A call's audio on its way into a room, and the room's on its way out."""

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
_MOST_WAITING_SECONDS = 5
# A caller's frame is quiet if it is this near to the line's noise, which is the least peak of the last frames.
_QUIET_LEVEL, _LOUDEST_NOISE, _NOISE_FRAMES = 200, 3000, 150
# No sample of a silent frame is louder.
_SILENT_LEVEL = 32
# A silence as long as this is not a gap between words.
_PAUSE_SECONDS = 0.3
_MIXED_FRAMES = 10


class Uplink:
    """LiveKit's own thread keeps the pace, and sends silence when nothing comes, so a busy process loses no sound.

    What comes late would stay in its queue for good, and delay every turn. So pauses are shortened until it is gone.
    """

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._source = rtc.AudioSource(sample_rate, 1, queue_size_ms=1000 * _MOST_WAITING_SECONDS)
        self.track = rtc.LocalAudioTrack.create_audio_track("microphone", self._source)
        self._waiting = bytearray()
        self._came = asyncio.Event()
        # When the source will have played all that it has been given.
        self._dry_at = 0.0
        self._peaks: deque[int] = deque(maxlen=_NOISE_FRAMES)
        self._quiet_frames = 0

    def add(self, pcm: bytes) -> None:
        self._waiting += pcm
        del self._waiting[: -2 * self._rate * _MOST_WAITING_SECONDS]
        self._came.set()

    async def run(self) -> NoReturn:
        size = round(self._rate * _FRAME_SECONDS)
        while True:
            await self._came.wait()
            self._came.clear()
            whole = len(self._waiting) // (2 * size) * 2 * size
            frames = np.frombuffer(self._waiting[:whole], np.int16).reshape(-1, size)
            del self._waiting[:whole]
            if pcm := b"".join(frame.tobytes() for frame in frames if self._keeps(frame)):
                await self._source.capture_frame(rtc.AudioFrame(pcm, self._rate, 1, len(pcm) // 2))

    async def aclose(self) -> None:
        await self._source.aclose()

    def _keeps(self, frame: Samples) -> bool:
        now = time.monotonic()
        self._peaks.append(peak := max(int(frame.max()), -int(frame.min())))
        quiet = peak < min(_QUIET_LEVEL + 2 * min(self._peaks), _LOUDEST_NOISE)
        self._quiet_frames = self._quiet_frames + 1 if quiet else 0
        if self._quiet_frames * _FRAME_SECONDS > _PAUSE_SECONDS and self._dry_at - now > _FRAME_SECONDS:
            return False
        self._dry_at = max(self._dry_at, now) + _FRAME_SECONDS
        return True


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
