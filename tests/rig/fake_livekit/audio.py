"""Audio tracks: what a source is given reaches its streams at the pace of speech."""

import asyncio
import uuid
from collections import deque

import numpy as np
from livekit import rtc
from livekit.agents import utils

# Later silence is not sent, as with Opus's DTX. By then the voice detector has come to rest.
_SILENCE_SECONDS = 2.2
_LONGEST_FRAME_SECONDS = 0.1


class AudioSource:
    def __init__(self, sample_rate, num_channels, queue_size_ms=1000):
        self.sample_rate, self.num_channels = sample_rate, num_channels
        self.streams = set()
        self._queue_seconds = queue_size_ms / 1000
        self._loop = asyncio.get_running_loop()
        self._queue = deque()
        self._dry_at = self._silent_seconds = 0.0

    @property
    def queued_duration(self):
        return max(0.0, self._dry_at - self._loop.time())

    async def capture_frame(self, frame):
        assert (frame.sample_rate, frame.num_channels) == (self.sample_rate, self.num_channels)
        samples, step = np.frombuffer(frame.data, np.int16), int(_LONGEST_FRAME_SECONDS * self.sample_rate)
        self._silent_seconds = 0 if samples.any() else self._silent_seconds + frame.duration
        sent = self._silent_seconds < _SILENCE_SECONDS
        for start in range(0, len(samples), step):
            part = samples[start : start + step]
            self._dry_at = max(self._dry_at, self._loop.time()) + len(part) / self.sample_rate
            if sent:
                self._queue.append(self._loop.call_at(self._dry_at, self._send, part.tobytes()))
        if (queued := self.queued_duration) > self._queue_seconds:
            await asyncio.sleep(queued - self._queue_seconds if sent else queued)

    def clear_queue(self):
        while self._queue:
            self._queue.pop().cancel()
        self._dry_at = 0.0

    async def wait_for_playout(self):
        await asyncio.sleep(self.queued_duration)

    async def aclose(self):
        self.clear_queue()

    def _send(self, samples):
        self._queue.popleft()
        for stream in self.streams:
            stream.receive(samples)


class AudioTrack:
    kind = rtc.TrackKind.KIND_AUDIO

    def __init__(self, name, source):
        self.name, self.source, self.sid = name, source, f"TR_{uuid.uuid4().hex[:12]}"

    @classmethod
    def create_audio_track(cls, name, source):
        return cls(name, source)


class AudioStream:
    def __init__(self, track, sample_rate=48000, num_channels=1, frame_size_ms=None, **_):
        self._source = source = track.source
        same = source.sample_rate == sample_rate
        self._resampler = None if same else rtc.AudioResampler(source.sample_rate, sample_rate)
        size = sample_rate * (frame_size_ms or 50) // 1000
        self._framer = utils.audio.AudioByteStream(sample_rate, num_channels, size)
        self._frames = utils.aio.Chan()
        source.streams.add(self)

    @classmethod
    def from_track(cls, *, track, **options):
        return cls(track, **options)

    def receive(self, samples):
        if self._resampler:
            samples = b"".join(bytes(frame.data) for frame in self._resampler.push(bytearray(samples)))
        for frame in self._framer.push(samples):
            self._frames.send_nowait(rtc.AudioFrameEvent(frame))

    def __aiter__(self):
        return self._frames

    def close(self):
        self._source.streams.discard(self)
        self._frames.close()

    async def aclose(self):
        self.close()
