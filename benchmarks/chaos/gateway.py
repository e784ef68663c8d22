"""A gateway with a registered line and a line at each carrier, and telephones that call them."""

import asyncio
import contextlib
import time

import numpy as np
import psutil

from benchmarks.chaos import cues
from benchmarks.chaos.caller import Client
from benchmarks.chaos.machine import Service
from benchmarks.chaos.record import DroppedError, Kind, Line
from knowledge import calls
from knowledge.database import DatabaseAwayError
from policy.errors import UnavailableError
from tests.rig.connections import until_state
from tests.rig.home import UsedHome
from tests.rig.phone import Phone
from tests.rig.transfers import SAM, hum
from tests.rig.ways_in import ways_into
from voice_agent.gateway.server import LEASE_SECONDS

WAYS = ("registered", "twilio", "telnyx")
_PAUSE_SECONDS = 0.7
_SILENT_LINE_SECONDS = 30
_TALK_HERTZ = 2600, 3000


class Gateway:
    def __init__(self, installation, variables):
        self._installation = installation
        self.home = UsedHome(installation.folder / "machine-gateway", **variables)
        (self.home.folder / "tmp").mkdir()
        self._services = []
        # Each way's line, with its owner.
        self.phones = {}
        # Every line has one colleague to ring.
        self.colleague_is_free = {name: asyncio.Lock() for name in WAYS}

    @contextlib.asynccontextmanager
    async def running(self, options):
        site = self._installation
        # What the far ends keep is their business, and is not searched for speech.
        far = UsedHome(site.folder / "far-ends")
        async with contextlib.AsyncExitStack() as exits:
            try:
                self.ways = await exits.enter_async_context(ways_into(far))
            except (FileNotFoundError, PermissionError) as error:
                raise UnavailableError(str(error)) from None
            self.tunnel = self.ways["twilio"].carrier.tunnel
            self.home.variables |= far.variables | {"VOICE_AGENT_HOME": str(self.home.root)}
            exits.callback(lambda: [service.kill_family() for service in self._services])
            await self.start()
            for name in WAYS:
                phone = self.phones[name] = Phone(site.database, self.home.settings, site.agent, None)
                await phone.add_line()
                await self.ways[name].add_line(phone, consent="ask", transfer_lists={"Sam": [SAM]}, **options)
            yield self

    def in_rooms(self):
        """Its calls' processes, which are its fork server's children."""
        children = psutil.Process(self.service.pid).children()
        return [call for one in children if "fork_server" in str(one.cmdline()) for call in one.children()]

    def left_behind(self):
        return [process for service in self._services if not service.running for process in service.family()]

    async def start(self):
        self.service = Service(self.home, "gateway")
        self._services.append(self.service)
        await self.service.start()

    async def ready(self):
        # The lines still have the state that the last gateway left, until its lease is over.
        await asyncio.sleep(LEASE_SECONDS)
        for phone in self.phones.values():
            await until_state(phone, "ready")


class FarCaller(Client):
    """At a real softphone, or behind a carrier's stand-in. It knows of the agent only what it hears."""

    def __init__(self, installation, played, number, kind, way):
        super().__init__(installation, played, number, kind)
        self.record.way = way
        self._gateway = installation.gateway
        self._handset = None
        self._exits = contextlib.AsyncExitStack()

    @property
    def over(self):
        return self._handset is not None and self._handset.over

    async def arrive(self):
        record = self.record
        self._handset = await self._exits.enter_async_context(self._telephone(record.caller_id))
        if not await self._handset.call():
            raise DroppedError("the line was busy")
        await self.hear(cues.MAY_I)
        record.greeted_at = time.monotonic()
        await self._find_session()
        await self.wait_for_turn()
        await self.press("2#" if record.kind is Kind.DECLINES else "1#")
        if record.kind is not Kind.DECLINES:
            await self.hear(cues.STORING)
            record.consented_at = time.monotonic()
        await self.hear(cues.HOW_CAN_I_HELP)

    async def speak(self, utterance):
        await self.wait_for_turn()
        await self._handset.party.say(utterance.samples())
        self.record.lines.append(Line("user", utterance.text, time.monotonic()))

    async def hear_answer(self, utterance):
        await self.hear(cues.ANSWER, *[cues.NO_ANSWER_FROM_TOOL] * utterance.uses_tool)

    async def hear(self, *any_of):
        return await self._handset.hear(*any_of)

    async def wait_for_turn(self):
        await self._handset.wait_for_turn()

    async def press(self, keys):
        await self._handset.press(keys)

    @contextlib.asynccontextmanager
    async def colleague(self):
        async with self._gateway.colleague_is_free[self.record.way], self._telephone(SAM) as handset:
            yield handset

    async def talk_with(self, colleague):
        both = list(zip((self._handset, colleague), _TALK_HERTZ, strict=True))
        for _ in range(5):
            await asyncio.gather(*(one.party.say(hum(hertz)) for one, hertz in both))
            if all(one.party.seconds_of(sum(_TALK_HERTZ) - hertz) for one, hertz in both):
                return
        raise DroppedError("it was put through, and the two did not hear each other")

    async def be_hung_up_on(self):
        await self._until(lambda: self.over, "the line to be freed")

    async def leave(self):
        # A line that stays up in silence is worse than one that is cut.
        if self.record.dropped and self.record.greeted_at < time.monotonic():
            await self._handset.until_over(_SILENT_LINE_SECONDS)
            self.record.left_in_silence = not self.over
        await self._exits.aclose()
        await self._find_session()

    async def _find_session(self):
        with contextlib.suppress(DatabaseAwayError):
            async with self._installation.scope() as scope:
                found = await calls.recent(scope, number=self.record.caller_id, limit=1)
            self.record.session_id = found[0].session_id if found else None

    @contextlib.asynccontextmanager
    async def _telephone(self, number):
        way = self.record.way
        async with self._gateway.ways[way].party(self._gateway.phones[way], number) as party:
            handset = Handset(party, self._until)
            try:
                yield handset
            finally:
                await handset.hang_up()


class Handset:
    def __init__(self, party, until):
        self.party, self._until = party, until
        self._taken = dict.fromkeys(cues.HERTZ, 0)
        self._dropped = None

    @property
    def over(self):
        return self._dropped is not None and self._dropped.done() and not self._dropped.exception()

    async def call(self):
        calling = asyncio.create_task(self.party.call())
        try:
            await self._until(calling.done, "an answer")
        finally:
            calling.cancel()
        self._dropped = asyncio.create_task(self.party.dropped())
        return calling.result()

    async def pick_up(self):
        await self.party.rung()
        await self.party.answer()
        self._dropped = asyncio.create_task(self.party.dropped())

    async def press(self, keys):
        await self.party.press(keys)

    async def hear(self, *any_of):
        def heard():
            return next(
                (cue for cue in any_of if self._seconds(cue) - self._taken[cue] > cues.SECONDS / 3), None
            )

        async def listen():
            # Seldom, since it goes through the whole recording.
            while not (cue := heard()):
                await asyncio.sleep(cues.SECONDS)
            return cue

        listening = asyncio.create_task(listen())
        try:
            await self._until(lambda: listening.done() or (self.over and heard()), repr(any_of[0]))
        finally:
            listening.cancel()
        cue = heard()
        await asyncio.sleep(cues.SECONDS)
        self._taken[cue] = self._seconds(cue)
        return cue

    async def wait_for_turn(self):
        while np.abs(self.party.heard()[-round(_PAUSE_SECONDS * self.party.rate) :]).max(initial=0) > 3000:
            before = len(self.party.heard())
            await asyncio.sleep(_PAUSE_SECONDS / 2)
            if len(self.party.heard()) == before:
                return

    async def until_over(self, seconds):
        await asyncio.wait([self._dropped], timeout=seconds)

    async def hang_up(self):
        if self._dropped:
            if not self.over:
                with contextlib.suppress(RuntimeError):
                    await self.party.hang_up()
            self._dropped.cancel()

    def _seconds(self, cue):
        return self.party.seconds_of(cues.HERTZ[cue])
