"""A line's connection to a stand-in, in this process, with the test in the gateway's place."""

import asyncio
import contextlib

import numpy as np

from telephony.carriers.server import CarrierServer
from telephony.connection import Answered, Audio, Closed, Key, Reports
from tests.rig.waiting import eventually

NUMBER = "+12025550100"
CALLER = "+12025550123"
TARGET = "+12025550177"


def tone(hertz, seconds):
    return (8000 * np.sin(2 * np.pi * hertz * np.arange(round(8000 * seconds)) / 8000)).astype(np.int16)


def seconds_of(hertz, samples):
    """For how long that tone sounds."""
    frames = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    return float((np.abs(np.fft.rfft(frames)[:, round(hertz / 50)]) > 400_000).sum() * 0.02)


async def soon(condition):
    return await eventually(condition, 20)


class Followed:
    """A call, and all its events so far."""

    def __init__(self, call, caller=None):
        self.call = call
        self.caller = caller
        self.events = []
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        async for event in self.call.events():
            self.events.append(event)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def first(self, kind):
        return (await soon(lambda: self.of(kind)))[0]

    async def closed(self):
        return await self.first(Closed)

    @property
    def keys(self):
        return "".join(key.digit for key in self.of(Key))

    def heard(self):
        return np.frombuffer(b"".join(audio.pcm for audio in self.of(Audio)), np.int16)

    async def play(self, samples):
        """All at once, so the carrier has to queue it."""
        for frame in samples.reshape(-1, 160):
            await self.call.play(frame.tobytes())


class RunningLine:
    def __init__(self, carrier, server, stored, number=NUMBER):
        self.carrier = carrier
        self.stored = stored
        self.number = number
        self.url = f"{stored.public_url}/{stored.name}/{stored.number_id}"
        self.states, self.audio, self.calls = [], [], []
        reports = Reports(
            lambda caller, call: self.calls.append(Followed(call, caller)),
            self.states.append,
            self.audio.append,
        )
        self.connection = server.connection(number, stored, carrier.secret, reports)

    async def __aenter__(self):
        self._running = asyncio.create_task(self.connection.run())
        await soon(lambda: self.states or self._running.done())
        return self

    async def __aexit__(self, *_):
        self._running.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self._running

    async def ringing(self, caller=CALLER):
        before = len(self.calls)
        phone = self.carrier.ring(self.number, caller)
        return phone, (await soon(lambda: self.calls[before:]))[0]

    async def talking(self, caller=CALLER):
        phone, ours = await self.ringing(caller)
        await ours.call.answer()
        await ours.first(Answered)
        return phone, ours

    async def dial(self, target=TARGET, ring_seconds=30):
        return Followed(await self.connection.dial(target, ring_seconds, 600))


@contextlib.asynccontextmanager
async def serving(carrier):
    """A gateway's public side, which the carrier's tunnel now leads to."""
    server = CarrierServer(carrier.network, 1800)
    async with server.listening("127.0.0.1", 0) as port:
        carrier.tunnel.port = port
        yield server
