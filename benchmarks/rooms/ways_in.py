"""What each way in adds to a reply, against the simulated leg.

    python -m benchmarks.rooms.ways_in [--turns N]

The paths take turns to call one worker with scripted models, one call at a time, and say the same words. A
telephone sends a packet once its 20 ms have been spoken, and begins to play one when it comes, so the packets' own
length counts against the new paths. The telephone's jitter buffer and the network are not ours, and are left out.
"""

import argparse
import asyncio
import contextlib
import itertools
import signal
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
import psutil

from benchmarks.rooms.caller import Caller
from benchmarks.rooms.figures import percentile, with_spread
from benchmarks.rooms.turns import latencies
from benchmarks.rooms.utterances import RATE, Clip
from benchmarks.targets import Target, report
from knowledge import accounts, lines
from telephony import trunks
from tests.rig.carriers.phone import FRAME, SAMPLES, encode
from tests.rig.fixtures import registered
from tests.rig.home import UsedHome
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.sip_script import ScriptedPhone
from tests.rig.waiting import eventually
from tests.rig.ways_in import WAYS, ways_into
from voice_agent.conversation.invitation import dispatch_name
from voice_agent.devstack import postgres
from voice_agent.devstack.database import opened
from voice_agent.devstack.service_specs import Service
from voice_agent.devstack.stack import Stack
from voice_agent.gateway import participant
from voice_agent.runtime import addresses, audio, environment

_MOST_MS = 60
# A jitter buffer settles differently in each call, so there are several.
_TURNS_IN_A_CALL = 5
_NARROW_RATE = 8000
_FRAME_SECONDS = FRAME / _NARROW_RATE
_RTP_HEADER = 12
_QUESTION = "What are your hours?"


def _resampled(samples, rate, to):
    return audio.decode(audio.as_wav(samples, rate), "Speech", to)


class Line:
    """A line as the contender that a `Caller` expects."""

    def __init__(self, phone):
        self.phone = phone

    async def invite(self):
        phone, livekit = self.phone, addresses.running_livekit(self.phone.settings)
        room = trunks.room_for(await dispatch_name(phone.database), phone.line)
        seat = participant.seat_for_caller(ANN, phone.line.number, room)
        return livekit.url, participant.token_for(livekit, seat, "active", simulated=True), seat.room

    async def tell_models(self, clip, began):
        self.phone.models.transcripts.append(clip.transcript)

    async def close_room(self, room):
        """The worker does, when the caller has left."""


class PhoneCaller(Caller):
    """A subclass makes the call, and exchanges a packet every 20 ms."""

    def __init__(self, line, way, exits):
        super().__init__(line)
        self._way, self._exits, self._line = way, exits, line.phone.line
        self._unsent = deque()
        self._sent = asyncio.Event()

    async def enter(self):
        began = time.monotonic()
        await self._dial()
        return await self._answer_to(began, 3 * self._patience)

    async def _speak(self, clip):
        self._unsent.extend(_resampled(clip.samples, RATE, _NARROW_RATE).reshape(-1, FRAME))
        self._sent.clear()
        await self._sent.wait()
        return self._ended

    def _next_frame(self):
        if not self._unsent:
            return np.zeros(FRAME, np.int16)
        if len(self._unsent) == 1:
            self._ended = time.monotonic()
            self._sent.set()
        return self._unsent.popleft()

    def _play(self, samples):
        self._note(samples, time.monotonic() + len(samples) / _NARROW_RATE)


class SipCaller(PhoneCaller):
    async def _dial(self):
        phone = await self._exits.enter_async_context(ScriptedPhone(self._way.registrar, ANN))
        phone.media.datagram_received = lambda data, _: self._play(
            SAMPLES["PCMU"][np.frombuffer(data[_RTP_HEADER:], np.uint8)]
        )
        phone.begin(self._line.options.registration.user)
        answer = await phone.ask("INVITE", phone.media.description())
        phone.send("ACK")
        self._exits.callback(asyncio.create_task(self._send(phone.media, answer.media_address)).cancel)

    async def _send(self, port, to):
        began = time.monotonic()
        for sequence in itertools.count(1):
            await asyncio.sleep(began + sequence * _FRAME_SECONDS - time.monotonic())
            port.send_rtp(
                to, sequence % 2**16, encode(self._next_frame(), "PCMU"), timestamp=FRAME * sequence
            )


class CarrierCaller(PhoneCaller):
    """The stand-in plays what it is sent at its own pace, as a carrier does. That wait counts too."""

    async def _dial(self):
        party = await self._exits.enter_async_context(self._way.party(self.contender.phone, ANN))
        await party.call()
        stream = await eventually(lambda: party.leg.stream)
        exchange = stream.exchange

        async def timed(_):
            self._play(heard := await exchange(self._next_frame()))
            return heard

        stream.exchange = timed


@contextlib.asynccontextmanager
async def _installation():
    async with contextlib.AsyncExitStack() as exits:
        home = UsedHome(
            Path(exits.enter_context(tempfile.TemporaryDirectory())),
            VOICE_AGENT_WORKER_PORT="0",
            VOICE_AGENT_HOLDING_PHRASE_SECONDS="3600",
            VOICE_AGENT_SILENCE_SECONDS="3600",
        )
        # Postgres runs as another user under root.
        home.folder.chmod(0o755)
        exits.push_async_callback(postgres.stop, home.settings.home)
        home.variables["DATABASE_URL"] = await postgres.database_url(home.settings)
        async with opened(home.settings) as database:
            await accounts.default(database, "UTC")
        stack = Stack(home.settings, [Service.LIVEKIT])
        exits.push_async_callback(stack.stop)
        await stack.start()
        ways = await exits.enter_async_context(ways_into(home))
        gateway, worker = home.start("gateway"), home.start("worker", "--no-start")
        for service in (gateway, worker):
            exits.push_async_callback(asyncio.to_thread, service.wait)
            exits.callback(service.send_signal, signal.SIGINT)
        await eventually(lambda: registered(home), 180)
        yield home, ways, psutil.Process(gateway.pid)


@contextlib.asynccontextmanager
async def _call_on(home, way, name):
    async with phone_of(home) as phone, contextlib.AsyncExitStack() as exits:
        phone.models.word_seconds = 0.08
        await way.add_line(phone)
        kind = SipCaller if name == "registered" else CarrierCaller
        caller = kind(Line(phone), way, exits) if way.is_real else Caller(Line(phone))
        if await caller.enter() is None:
            raise SystemExit(f"There was no greeting on the {name} path:\n{home.output('gateway')}")
        yield caller
        if not way.is_real:
            await caller.leave()
        # That hangs up on a call through the gateway.
        async with phone.scope() as scope:
            await lines.remove(scope, phone.line)
        await phone.ended()


async def targets(count):
    narrow = _resampled(SPEECH, RATE, _NARROW_RATE)
    clip = Clip(_resampled(narrow, _NARROW_RATE, RATE), _QUESTION, [])
    turns, shares = {name: [] for name in WAYS}, {name: [] for name in WAYS}
    async with _installation() as (home, ways, gateway):
        for done, name in itertools.product(range(0, count, _TURNS_IN_A_CALL), WAYS):
            async with _call_on(home, ways[name], name) as caller:
                began, used = time.monotonic(), _cpu_seconds(gateway)
                # The pause varies, so that no path always meets the same phase of the voice detector's window.
                for pause in np.random.default_rng(done).uniform(0, 0.1, min(_TURNS_IN_A_CALL, count - done)):
                    turns[name].append(await caller.say(clip, after=pause))
                shares[name].append((_cpu_seconds(gateway) - used) / (time.monotonic() - began))
    print(f"\nWays in. From the end of speech to the reply's first sound, in ms, over {count} turns")
    for name, its in turns.items():
        missing = sum(turn.latency is None for turn in its)
        values = latencies(its)
        print(
            f"  {name:10} p50 {with_spread(values, 50)}, p95 {with_spread(values, 95)}; unanswered: {missing}"
        )
    print("The gateway's share of a core, with its SIP client. It is idle during a simulated call.")
    print("  " + ", ".join(f"{name} {np.mean(its):.1%}" for name, its in shares.items()))
    medians = {name: percentile(latencies(its), 50) for name, its in turns.items()}
    added = {name: median - medians["simulated"] for name, median in medians.items() if name != "simulated"}
    return [
        Target(f"Added to the median reply, {name}", f"at most {_MOST_MS} ms", f"{ms:.0f} ms", ms <= _MOST_MS)
        for name, ms in added.items()
    ]


def _cpu_seconds(process):
    return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children(recursive=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rooms.ways_in", description=__doc__)
    parser.add_argument("--turns", type=int, default=40, help="On each path.")
    if (turns := parser.parse_args().turns) < 1:
        parser.error("--turns must be at least 1")
    environment.bypass_proxies()
    sys.exit(report(asyncio.run(targets(turns))))
