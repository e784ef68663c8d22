"""A client that speaks in a room, and notes when it hears sound."""

import asyncio
import contextlib
import time
from typing import NamedTuple

import numpy as np
from livekit import rtc

from benchmarks.rooms.utterances import RATE
from voice_agent.conversation.invitation import BUSY

_HEARING_RATE = 8000
_LOUD = 1000
# Longer than any gap inside a reply.
_REST_SECONDS = 0.6
_SOONEST_SECONDS = 0.3
PATIENCE_SECONDS = 10


class Turn(NamedTuple):
    # From the end of the speech to the first sound after it, in ms; None if there was no reply.
    latency: float | None
    cut_in: bool
    # Of the speech, by time.monotonic.
    ended: float


class Caller:
    def __init__(self, contender, patience=PATIENCE_SECONDS):
        self.contender = contender
        self._patience = patience
        self._room = rtc.Room()
        # It sends what it holds at the pace of real time, and then silence, without the event loop's help.
        self._source = rtc.AudioSource(RATE, 1, queue_size_ms=20_000)
        self._onsets = []
        self._last_sound = 0.0
        self._listening = []
        self._room.on("track_subscribed", self._on_track)

    async def enter(self, **how):
        """The ms from connecting to the greeting's first sound, or None."""
        url, token, self._room_name = await self.contender.invite(**how)
        began = time.monotonic()
        await self._room.connect(url, token)
        await self._room.local_participant.publish_track(
            rtc.LocalAudioTrack.create_audio_track("microphone", self._source),
            rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False),
        )
        return await self._answer_to(began, 3 * self._patience)

    async def say(self, clip, after=0.0):
        """Returns once the reply is over."""
        await asyncio.sleep(after)
        await self.contender.tell_models(clip, time.monotonic())
        began = time.monotonic()
        ended = await self._speak(clip)
        # A sound that comes sooner after the end is a reply to what was said before a pause.
        latency = await self._answer_to(ended + _SOONEST_SECONDS, self._patience)
        cut_in = any(began < onset < ended + _SOONEST_SECONDS for onset in self._onsets)
        return Turn(latency and latency + 1000 * _SOONEST_SECONDS, cut_in, ended)

    async def until_at_rest(self):
        """For our agent with a real voice, which may pause for any time between two sentences."""
        while any(one.attributes.get(BUSY) == "true" for one in self._room.remote_participants.values()):
            await asyncio.sleep(0.1)

    async def leave(self):
        for task in self._listening:
            task.cancel()
        await asyncio.gather(*self._listening, return_exceptions=True)
        await self._room.disconnect()
        await self._source.aclose()
        await self.contender.close_room(self._room_name)

    async def _speak(self, clip):
        """Returns at the end of the speech, with that moment."""
        ended = time.monotonic() + clip.seconds
        await self._source.capture_frame(rtc.AudioFrame(clip.samples.tobytes(), RATE, 1, len(clip.samples)))
        await asyncio.sleep(ended - time.monotonic())
        return ended

    def _note(self, samples, end):
        """`end` is when the last of these samples is heard."""
        if len(loud := np.flatnonzero(samples > _LOUD)):
            if end - self._last_sound > 0.2:
                self._onsets.append(end - (len(samples) - loud[0]) / _HEARING_RATE)
            self._last_sound = end

    async def _answer_to(self, moment, seconds):
        while not (self._onsets and self._onsets[-1] > moment):
            if time.monotonic() > moment + seconds:
                return None
            await asyncio.sleep(0.1)
        while time.monotonic() - self._last_sound < _REST_SECONDS:
            await asyncio.sleep(0.1)
        return 1000 * (min(onset for onset in self._onsets if onset > moment) - moment)

    def _on_track(self, track, *_):
        self._listening.append(asyncio.create_task(self._listen(track)))

    async def _listen(self, track):
        stream = rtc.AudioStream(track, sample_rate=_HEARING_RATE, num_channels=1, frame_size_ms=50)
        try:
            async for event in stream:
                self._note(np.frombuffer(event.frame.data, np.int16), time.monotonic())
        finally:
            await stream.aclose()


@contextlib.asynccontextmanager
async def calling(contender, **how):
    caller = Caller(contender)
    try:
        if await caller.enter(**how) is None:
            raise SystemExit(f"{contender.name} did not greet: see {contender.log}.")
        yield caller
    finally:
        await caller.leave()
