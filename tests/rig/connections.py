"""A way in that the test plays itself, and gateways in this process that use it."""

import asyncio
import contextlib
from types import SimpleNamespace

import numpy as np

from knowledge import line_states, lines
from knowledge.database import Database
from knowledge.lines import Carrier, Credentials, Registration
from telephony.connection import Answered, Closed, Ringing
from tests.rig.waiting import eventually
from voice_agent.gateway import call_process
from voice_agent.gateway.server import Gateway
from voice_agent.runtime import addresses

REGISTRATION = Registration(user="agent", host="router.invalid")
CARRIER = Carrier(name="twilio", public_url="https://phone.invalid")


class PlayedCall:
    sample_rate = 8000

    def __init__(self, target=None):
        self.target = target
        self.state = "ringing"
        self.keys, self.clears = "", 0
        self._played = bytearray()
        self._events = asyncio.Queue()

    @property
    def heard(self):
        return np.frombuffer(bytes(self._played), np.int16)

    def send(self, event):
        self.state = {Answered: "up", Closed: "closed"}.get(type(event), self.state)
        self._events.put_nowait(event)

    async def events(self):
        while not isinstance(event := await self._events.get(), Closed):
            yield event
        yield event

    async def answer(self):
        self.send(Answered())

    async def play(self, pcm):
        assert len(pcm) == 2 * self.sample_rate // 50
        self._played += pcm

    async def clear(self):
        self.clears += 1

    async def press(self, key):
        self.keys += key

    async def hang_up(self):
        if ended := {"ringing": "cancelled" if self.target else "busy", "up": "dropped"}.get(self.state):
            self.send(Closed())
            self.state = ended


class PlayedConnection:
    def __init__(self, secret, reports, trouble):
        self.secret, self.reports, self._trouble = secret, reports, trouble
        self.running = False
        self.dialled = []

    async def run(self):
        self.running = True
        try:
            self.reports.state(self._trouble)
            await asyncio.Future()
        finally:
            self.running = False

    async def dial(self, target, ring_seconds, call_seconds):
        self.dialled.append(call := PlayedCall(target))
        call.send(Ringing())
        return call

    def ring(self, caller):
        self.reports.incoming(caller, call := PlayedCall())
        return call


@contextlib.asynccontextmanager
async def gateway_on(settings, trouble=None):
    """`connections` are those that it has made, and `live` waits for one that runs."""
    connections, drain, in_rooms = [], asyncio.Event(), []

    async def start_process(end):
        """A task stands for it, since the rooms are in this process's memory."""
        in_rooms.append(asyncio.create_task(call_process.carry(end.dup())))

    async def connect(line, secret, reports):
        connections.append(PlayedConnection(secret, reports, trouble))
        return connections[-1]

    async def live():
        return await eventually(lambda: next((one for one in connections if one.running), None))

    async with Database(settings.database_url.get_secret_value()) as database:
        gateway = Gateway(settings, database, connect, start_process)
        running = asyncio.create_task(gateway.run(drain))
        try:
            await gateway.started.wait()
            yield SimpleNamespace(connections=connections, live=live, drain=drain, running=running)
        finally:
            running.cancel()
            await asyncio.wait([running])
            await asyncio.gather(*in_rooms)


async def connect_line(phone, password="secret", **options):
    """Changes the phone's line, without the proof that `line add` asks for."""
    sealed = addresses.vault(phone.settings).seal(Credentials(password=password).model_dump_json())
    async with phone.scope() as scope:
        changed = phone.line.options.model_copy(update=options)
        phone.line = await lines.put(scope, phone.agent.id, phone.line.number, changed, sealed)


async def state_of(phone):
    async with phone.scope() as scope:
        return (await line_states.of_lines(scope))[phone.line.id]


async def until_state(phone, status, kind=None):
    async def reached():
        state = await state_of(phone)
        return (state.status, state.problem and state.problem.kind) == (status, kind) and state

    return await eventually(reached)
