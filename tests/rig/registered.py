"""A registered line with a test in the gateway's place, and tones by which its audio is known."""

import asyncio
import contextlib
import wave
from uuid import uuid4

import numpy as np

from knowledge.lines import Line, Options
from telephony.connection import Answered, Audio, Closed, Key, Reports
from telephony.registration.client import RegisteredLine
from tests.rig.waiting import eventually

RATE = 16000


def tone(hertz, seconds, rate=RATE):
    return (8000 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate)).astype("<i2")


def tone_file(folder, hertz):
    with wave.open(str(path := folder / f"{hertz}.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(tone(hertz, 20).tobytes())
    return path


def seconds_of(hertz, samples, rate=RATE):
    """For how long nearly all of the sound is this tone, at about the level that it was sent with."""
    size = rate // 50
    frames = samples[: len(samples) // size * size].reshape(-1, size).astype(float)
    level = 2 * np.abs(frames @ np.exp(2j * np.pi * hertz * np.arange(size) / rate)) / size
    pure = level**2 / 2 > 0.9 * (frames**2).mean(axis=1)
    return np.sum(pure & (level > 6000) & (level < 10000)) / 50


class WatchedCall:
    def __init__(self, call, caller=None):
        self.call, self.caller, self.events = call, caller, []
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        async for event in self.call.events():
            self.events.append(event)

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def until(self, kind):
        await eventually(lambda: self.all(kind) or self.all(Closed), 30)
        assert self.all(kind), self.events[-1]
        return self.all(kind)[-1]

    async def answer(self):
        await self.call.answer()
        await self.until(Answered)

    @property
    def keys(self):
        return "".join(key.digit for key in self.all(Key))

    def heard(self):
        return np.frombuffer(b"".join(audio.pcm for audio in self.all(Audio)), "<i2")

    async def hears(self, hertz):
        before = seconds_of(hertz, self.heard())
        await eventually(lambda: seconds_of(hertz, self.heard()) >= before + 0.2, 30)

    async def is_heard(self, hertz, heard, rate):
        """Plays the tone until it is in what `heard` gives."""
        frame, enough = tone(hertz, 0.02).tobytes(), seconds_of(hertz, heard(), rate) + 0.2
        async with asyncio.timeout(30):
            while seconds_of(hertz, heard(), rate) < enough:
                await self.call.play(frame)
                await asyncio.sleep(0.018)


class WatchedLine:
    def __init__(self, program, registration, password, timing=None, number="+12025550142"):
        ids = {"id": uuid4(), "account_id": uuid4(), "agent_id": uuid4()}
        line = Line(**ids, number=number, options=Options(registration=registration), credentials=b"")
        self.states, self.audio, self.calls = [], [], asyncio.Queue()
        reports = Reports(
            lambda caller, call: self.calls.put_nowait(WatchedCall(call, caller)),
            self.states.append,
            self.audio.append,
        )
        self.connection = RegisteredLine(program, line, password, reports, timing)

    async def __aenter__(self):
        self._running = asyncio.create_task(self.connection.run())
        await eventually(lambda: self.states or self._running.done(), 30)
        return self

    async def __aexit__(self, *_):
        self._running.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self._running

    async def incoming(self):
        return await asyncio.wait_for(self.calls.get(), 30)

    async def dial(self, target, ring_seconds=30, call_seconds=60):
        return WatchedCall(await self.connection.dial(target, ring_seconds, call_seconds))
