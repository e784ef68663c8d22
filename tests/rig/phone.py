"""A line of a new account, and someone at the other end of its calls."""

import asyncio
import contextlib
import secrets
import time

from knowledge import calls, contacts
from knowledge.database import Database
from knowledge.journal import transcripts
from telephony import outbound
from tests.rig.fixtures import new_agent
from tests.rig.models import ScriptedModels
from tests.rig.owner import SPEECH
from tests.rig.tools import Tools
from tests.rig.waiting import eventually
from voice_agent.client.room_client import RoomClient
from voice_agent.client.telephone import FarEnd, Telephone
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runtime import addresses
from voice_agent.services.lines import Change, PhoneLines

ANN = "+12025550143"


def unused_number():
    return f"+1202{2_000_000 + secrets.randbelow(7_000_000)}"


class Phone:
    def __init__(self, database, settings, agent, models):
        self.database = database
        self.settings = settings
        self.agent = agent
        self.models = models
        self.tools = Tools(database, settings, agent)
        self.lines = PhoneLines(database, settings, agent)
        self.telephones = []

    def scope(self):
        return self.database.account(self.agent.account_id)

    async def add_line(self, trunk=None, webhook=None, **options):
        self.saved = await self.lines.save(unused_number(), Change(options, trunk or {}, webhook=webhook))
        self.line = self.saved.line
        return self.line

    async def add_contact(self, name="Ann", number=ANN, pin=None, blocked=None):
        async with self.scope() as scope:
            contact = await contacts.find(scope, str(await contacts.create(scope, name, [number])))
            await contacts.set_pin(scope, contact, pin)
            await contacts.change(scope, contact, blocked=blocked)

    def pick_up(self, transfers=FarEnd.ANSWERED):
        self.room_client = RoomClient()
        self.telephone = Telephone(addresses.running_livekit(self.settings), self.room_client, transfers)
        self.telephones.append(self.telephone)
        return self.telephone

    async def ring(self, caller=ANN, **more):
        async with sip_api(self.database, self.settings) as sip_client:
            await self.pick_up(**more).call(sip_client, self.line, caller, 60)

    async def call(self, caller=ANN, **more):
        """Ring, and hear the agent out."""
        await self.ring(caller, **more)
        await self.answered()

    async def place(self, to=ANN, objective="Book a table.", facts=(), fields=(), **more):
        request = outbound.Request(to, outbound.brief(objective, facts, fields), **more)
        async with sip_api(self.database, self.settings) as sip_client:
            return await outbound.place(
                sip_client, self.database, self.agent, request, self.settings.call_limits
            )

    async def answer(self, does=FarEnd.ANSWERED, ring=0.2):
        await self.pick_up().answer(self.database, self.agent.account_id, does, ring, wait_seconds=60)

    async def speak(self, words, samples=SPEECH):
        self.models.transcripts.append(words)
        await self.telephone.microphone.play(samples)
        await eventually(lambda: not self.models.transcripts or self.room_client.over)

    async def say(self, words, *replies):
        self.models.replies.extend(replies)
        began = time.monotonic()
        await self.speak(words)
        await self.answered(began)

    async def press(self, keys, *replies):
        self.models.replies.extend(replies)
        began = time.monotonic()
        await self.telephone.press(keys)
        await self.answered(began)

    async def answered(self, since=0):
        await asyncio.wait_for(self.room_client.wait_for_answer(since), 60)

    @property
    def heard(self):
        return [said.text for said in self.room_client.said if said.role == "agent"]

    async def latest(self, session_id=None):
        async with self.scope() as scope:
            [call] = await calls.recent(scope, session_id=session_id, limit=1)
            return await transcripts.conversation(scope, call.session_id)

    async def ended(self, session_id=None):
        async def record():
            stored = await self.latest(session_id)
            return stored.end_reason and stored

        return await eventually(record)

    async def hang_up(self):
        await self.telephones.pop().aclose()
        return await self.ended()

    async def dropped(self):
        """The agent's side ended the call, and the leg really went."""
        await eventually(lambda: not self.room_client.room.isconnected())
        return await self.ended()


@contextlib.asynccontextmanager
async def phone_of(home, server=ScriptedModels, **options):
    async with Database(home.variables["DATABASE_URL"]) as database, server() as models:
        phone = Phone(database, home.settings, await new_agent(database, models), models)
        await phone.add_line(**options)
        try:
            yield phone
        finally:
            for telephone in phone.telephones:
                await telephone.aclose()
