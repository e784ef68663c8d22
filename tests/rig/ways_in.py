"""Each way in behind one face: a line on it, and telephones at the far end.

`way.party(phone, number)` gives a telephone that can `call`, be `rung`, `answer`, `refuse`, `say`, `press` and
`hang_up`. A number of None is withheld.
"""

import asyncio
import contextlib
import os
import uuid
from types import MappingProxyType
from unittest import mock

import numpy as np

from knowledge import lines
from tests.rig.carriers import Telnyx, Tunnel, Twilio
from tests.rig.connections import until_state
from tests.rig.network import Network
from tests.rig.phone import unused_number
from tests.rig.registrar import Registrar
from tests.rig.softphone import Softphone
from tests.rig.waiting import eventually
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.client.room_client import RoomClient
from voice_agent.client.telephone import FarEnd, Telephone
from voice_agent.conversation.sip_api import sip_api
from voice_agent.devstack import sip_client
from voice_agent.runtime import addresses, audio, loopback
from voice_agent.services.lines import Change

WAYS = ("simulated", "registered", "twilio", "telnyx")
_NARROW_RATE = 8000


class Party:
    """It is on one call in its life."""

    rate = _NARROW_RATE
    _counted = MappingProxyType({})

    def seconds_of(self, hertz=440):
        """For how long it has heard that pitch, loudly. This one is the scripted voice's."""
        counted, seconds = self._counted.get(hertz, (0, 0))
        samples, size = self.heard()[counted:], self.rate // 40
        windows = samples[: len(samples) // size * size].reshape(-1, size)
        levels = np.abs(np.fft.rfft(windows)[:, hertz // 40]) * 2 / size
        seconds += int((levels > 5000).sum()) / 40
        self._counted = self._counted | {hertz: (counted + windows.size, seconds)}
        return seconds


class SimulatedParty(Party):
    rate = SAMPLE_RATE

    def __init__(self, phone, number):
        self._phone, self._number = phone, number
        self._client = RoomClient()
        self.telephone = Telephone(addresses.running_livekit(phone.settings), self._client)

    async def call(self):
        """Whether it was answered. If not, the line was busy."""
        phone = self._phone
        async with sip_api(phone.database, phone.settings) as sip:
            await self.telephone.call(sip, phone.line, self._number or "anonymous", 60)
        return self._client.has_audio

    async def rung(self):
        """`Telephone.answer` waits for that itself."""

    async def answer(self, does=FarEnd.ANSWERED):
        phone = self._phone
        await self.telephone.answer(phone.database, phone.agent.account_id, does, 0.2, 60, self._number)

    async def refuse(self):
        await self.answer(FarEnd.BUSY)

    async def ignore(self):
        await self.answer(FarEnd.UNANSWERED)

    async def say(self, samples):
        await self.telephone.microphone.play(samples)

    async def press(self, keys):
        await self.telephone.press(keys)

    async def keys(self, count):
        await eventually(lambda: len(self.telephone.keys) >= count)
        return self.telephone.keys

    async def hang_up(self):
        await self._client.leave()

    async def dropped(self):
        await eventually(lambda: not self._client.room.isconnected())

    def heard(self):
        return self._client.heard


class SoftphoneParty(Party):
    def __init__(self, softphone, line, folder):
        self._softphone, self._line, self._folder = softphone, line, folder
        self.press, self.hang_up, self.heard = softphone.press, softphone.hang_up, softphone.heard
        self.refuse = softphone.reject_busy

    async def call(self):
        await self._softphone.dial(self._line.options.registration.user)
        up, closed = (
            asyncio.create_task(self._softphone.event(one)) for one in ("CALL_ESTABLISHED", "CALL_CLOSED")
        )
        [first], [other] = await asyncio.wait([up, closed], return_when=asyncio.FIRST_COMPLETED)
        other.cancel()
        event = first.result()
        assert first is up or "486" in event["param"]
        return first is up

    async def rung(self):
        await self._softphone.event("CALL_INCOMING")

    async def answer(self):
        await self._softphone.answer()
        await self._softphone.event("CALL_ESTABLISHED")

    async def ignore(self):
        pass

    async def say(self, samples):
        audio.write_wav(said := self._folder / "said.wav", samples, SAMPLE_RATE)
        await self._softphone.play(said)
        await asyncio.sleep(len(samples) / SAMPLE_RATE)

    async def keys(self, count):
        return "".join([(await self._softphone.event("CALL_DTMF_START"))["param"] for _ in range(count)])

    async def dropped(self):
        await self._softphone.event("CALL_CLOSED")


class CarrierParty(Party):
    def __init__(self, carrier, line, number):
        self._carrier, self._line, self._number = carrier, line, number
        self.leg = None

    async def call(self):
        self.leg = self._carrier.ring(self._line.number, self._number)
        answered = await self.leg.answered()
        assert answered or self.leg.code == 486
        return answered

    async def rung(self):
        self.leg = await self._carrier.rung()
        assert self.leg.number == self._number

    async def answer(self):
        self.leg.answer()

    async def refuse(self):
        self.leg.refuse(486)

    async def ignore(self):
        pass

    async def say(self, samples):
        await self.leg.say(audio.decode(audio.as_wav(samples, SAMPLE_RATE), "Speech", _NARROW_RATE))

    async def press(self, keys):
        await self.leg.press(keys)

    async def keys(self, count):
        await eventually(lambda: len(self.leg.keys) >= count)
        return self.leg.keys

    async def hang_up(self):
        self.leg.hang_up()

    async def dropped(self):
        await self.leg.ended()

    def heard(self):
        return self.leg.heard()


class Way:
    # Whether a blind transfer rings another telephone.
    is_real = True

    def __init__(self, home):
        self._home = home

    async def add_line(self, phone, **options):
        """As `line add` does. It becomes the phone's line, and is ready when this returns."""
        number = unused_number()
        added = (await phone.lines.save(number, self.change(number))).line
        async with phone.scope() as scope:
            await lines.remove(scope, phone.line)
            changed = lines.Options.model_validate(added.options.model_dump() | options)
            phone.line = await lines.put(scope, added.agent_id, number, changed, added.credentials)
        if self.is_real:
            await until_state(phone, "ready")


class Simulated(Way):
    is_real = False

    def change(self, number):
        return Change({})

    @contextlib.asynccontextmanager
    async def party(self, phone, number):
        party = SimulatedParty(phone, number)
        async with contextlib.aclosing(party.telephone):
            yield party


class Registered(Way):
    def __init__(self, home, registrar):
        super().__init__(home)
        self.registrar, self.transport = registrar, "udp"

    def change(self, number):
        given = {"address": f"sip:{number[1:]}@{self.registrar.address}", "transport": self.transport}
        return Change({}, registration=given, passwords={"password": self.registrar.password})

    @contextlib.asynccontextmanager
    async def party(self, phone, number):
        folder = self._home.folder / "softphones" / uuid.uuid4().hex[:8]
        async with Softphone(folder, number or "anonymous", registrar=self.registrar) as softphone:
            yield SoftphoneParty(softphone, phone.line, folder)


class Streamed(Way):
    def __init__(self, home, carrier):
        super().__init__(home)
        self.carrier = carrier

    def change(self, number):
        carrier = self.carrier
        carrier.add_number(number)
        given = carrier.given.model_dump(include={"name", "account", "public_url"}, exclude_none=True)
        return Change({}, carrier=given, passwords={"password": carrier.secret})

    @contextlib.asynccontextmanager
    async def party(self, phone, number):
        party = CarrierParty(self.carrier, phone.line, number)
        try:
            yield party
        finally:
            if party.leg:
                party.leg.hang_up()


@contextlib.asynccontextmanager
async def ways_into(home):
    """By name. It gives the home the variables that lead to them, for the gateway that is then started.

    Kamailio, baresip and the SIP client have a network of their own, since baresip binds every interface.
    """
    async with contextlib.AsyncExitStack() as exits:
        network = exits.enter_context(Network())
        registrar = await exits.enter_async_context(Registrar(home.folder, network))
        program = network.program(await sip_client.install(home.settings), home.folder / "programs")
        tunnel = await exits.enter_async_context(Tunnel(home.folder))
        tunnel.port = loopback.free_port()
        ways = {"simulated": Simulated(home), "registered": Registered(home, registrar)}
        inherited = {
            "PATH": f"{program.parent}:{os.environ['PATH']}",
            "SSL_CERT_FILE": str(tunnel.certificate),
        }
        exits.enter_context(mock.patch.dict(os.environ, inherited))
        home.variables |= {"VOICE_AGENT_GATEWAY_PORT": str(tunnel.port)}
        for kind in (Twilio, Telnyx):
            carrier = await exits.enter_async_context(kind(tunnel))
            home.variables |= {name: value for name, value in carrier.env.items() if name not in inherited}
            ways[carrier.name] = Streamed(home, carrier)
        yield ways
