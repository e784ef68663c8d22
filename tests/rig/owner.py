"""An owner in a real room."""

import asyncio
import time
from importlib.resources import files

from livekit import api

from knowledge.journal import transcripts
from tests.rig.tools import Tools
from tests.rig.waiting import eventually
from voice_agent.client.microphones import SAMPLE_RATE, PlayedMicrophone
from voice_agent.client.room_client import RoomClient
from voice_agent.conversation import invitation
from voice_agent.runtime import addresses, audio

# Real speech without a pause, since the real voice detector decides when the owner speaks.
RECORDING = audio.read(files("voice_agent.worker") / "apology.ogg", SAMPLE_RATE)
SPEECH = RECORDING[int(0.85 * SAMPLE_RATE) : int(1.85 * SAMPLE_RATE)]


class Owner:
    def __init__(self, database, settings, agent, models):
        self.database = database
        self.settings = settings
        self.agent = agent
        self.models = models
        self.livekit = addresses.running_livekit(settings)
        self.patience = 40
        self.tools = Tools(database, settings, agent)
        self._stays = []

    def scope(self):
        return self.database.account(self.agent.account_id)

    def server(self):
        return api.LiveKitAPI(self.livekit.url, self.livekit.key, self.livekit.secret)

    async def invite(self):
        self.invited = await invitation.invite(self.database, self.livekit, self.agent, self.settings)
        return self.invited

    async def enter(self, token=None):
        self.room_client, self.microphone = RoomClient(), PlayedMicrophone()
        self._stays.append((self.room_client, self.microphone))
        await self.room_client.enter(
            self.livekit.url, token or (await self.invite()).token, self.microphone.track
        )
        return self.room_client

    async def arrive(self, token=None):
        """Enter, and hear the greeting out."""
        await self.enter(token)
        await eventually(lambda: invitation.SESSION in self.room_client.agent or self.room_client.problem)
        assert self.room_client.problem is None
        await self.answered()

    async def speak(self, words, samples=SPEECH):
        self.models.transcripts.append(words)
        await self.microphone.play(samples)

    async def say(self, words, *replies):
        self.models.replies.extend(replies)
        began = time.monotonic()
        await self.speak(words)
        await eventually(lambda: not self.models.transcripts)
        await self.answered(began)

    async def type(self, words, *replies):
        self.models.replies.extend(replies)
        began = time.monotonic()
        await self.room_client.type(words)
        await eventually(lambda: not self.models.replies or self.room_client.over)
        await self.answered(began)

    async def answered(self, since=0):
        await asyncio.wait_for(self.room_client.wait_for_answer(since), self.patience)

    async def agent_is(self, state):
        await eventually(lambda: self.room_client.agent.get("lk.agent.state") == state)

    async def stored(self):
        async with self.scope() as scope:
            return await transcripts.conversation(scope, self.invited.session_id)

    async def ended(self):
        async def record():
            conversation = await self.stored()
            return conversation.end_reason and conversation

        return await eventually(record)

    async def hang_up(self):
        await self.room_client.hang_up()
        return await self.ended()

    async def aclose(self):
        for room_client, microphone in self._stays:
            await room_client.hang_up()
            await microphone.aclose()
        await asyncio.sleep(0)


def dialogue(conversation):
    """The turns after the greeting."""
    return [(turn.role, turn.text) for turn in conversation.turns[1:]]
