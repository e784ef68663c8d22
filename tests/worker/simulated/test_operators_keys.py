"""Live sessions of an account that runs on the operator's keys."""

import asyncio
import contextlib

import numpy as np
import pytest

from knowledge import accounts, key_grants
from knowledge.model_choices import ModelChoice, Stage
from policy.allowance import Amount
from tests.rig.fixtures import owner_of
from tests.rig.guest import Guest, environment
from tests.rig.owner import SPEECH
from tests.rig.phone import phone_of
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.server import KEY
from tests.rig.realtime import ScriptedRealtime
from tests.rig.waiting import eventually
from voice_agent.models.meter import SYNC_SECONDS
from voice_agent.worker import apology


@pytest.fixture
def apologies(monkeypatch):
    """Whether each was heard."""
    heard, play = [], apology.play

    async def noted(room):
        heard.append(await play(room))
        return heard[-1]

    monkeypatch.setattr(apology, "play", noted)
    return heard


@contextlib.asynccontextmanager
async def guest_with(rig, simulation, database):
    await accounts.default(database, "UTC")
    async with rig as user:
        simulation.home.variables |= environment(user.models)
        simulation.configure()
        yield user, Guest(database, simulation.home.settings, user.agent)


@pytest.fixture
async def call(simulation, database):
    async with guest_with(phone_of(simulation.home), simulation, database) as (phone, guest):
        for stage, model in ((Stage.STT, "whisper-1"), (Stage.LLM, "gpt-4.1"), (Stage.TTS, "tts-1")):
            await guest.choose(stage, ModelChoice(provider="openai", model=model))
        yield phone, guest


async def test_a_call_is_counted_in_tokens_and_in_speech(call):
    phone, guest = call
    await phone.call()
    await phone.say("When do you open?", "At nine.")
    await phone.hang_up()

    used = await guest.used()
    assert used.tokens == 110 * len(phone.models.chats) > 0
    heard = 60 * used.speech_minutes - sum(map(len, phone.models.spoken)) / 15
    assert 1 <= heard < 6


@pytest.mark.parametrize("spent", [Amount(tokens=10**6), Amount(speech_minutes=120)])
async def test_past_either_cap_a_caller_hears_the_apology_and_no_provider_is_asked(call, apologies, spent):
    phone, guest = call
    await key_grants.spend(guest.database, guest.id, spent)

    await phone.ring()
    await eventually(lambda: apologies)
    stored = await phone.ended()

    assert (apologies, stored.end_reason, phone.models.asked) == ([True], "refused", [])
    assert "has used today's" in stored.call.problem


async def test_a_revocation_ends_a_call_at_its_next_turn(call, apologies):
    phone, guest = call
    await phone.call()
    await phone.say("When do you open?", "At nine.")
    await guest.revoke()
    asked = len(phone.models.chats)

    await asyncio.sleep(2 * SYNC_SECONDS)
    phone.models.transcripts.append("And on Sundays?")
    await phone.telephone.microphone.play(SPEECH)
    await eventually(lambda: apologies)
    stored = await phone.ended()

    assert (apologies, len(phone.models.chats)) == ([True], asked)
    assert "no grant" in stored.call.problem


async def test_a_recogniser_that_streams_is_cut_off_at_the_cap(call, apologies, monkeypatch):
    phone, guest = call
    monkeypatch.setenv("DEEPGRAM_API_KEY", KEY)
    async with Deepgram() as server:
        await guest.choose(Stage.STT, server.choice())
        await guest.choose(Stage.TTS, phone.models.choice())
        await key_grants.spend(guest.database, guest.id, Amount(speech_minutes=120 - 10 / 60))
        await phone.call()
        await phone.telephone.microphone.play(np.tile(SPEECH, 30))
        await eventually(lambda: apologies)
        stored = await phone.ended()

    assert apologies == [True]
    assert "120 minutes of speech" in stored.call.problem
    # A sentence is heard out for up to ten seconds, since it may withdraw consent.
    assert 120 <= (await guest.used()).speech_minutes < 120 + (SYNC_SECONDS + 13) / 60


async def test_a_realtime_session_is_counted_and_a_revocation_ends_it(simulation, database):
    async with (
        ScriptedRealtime() as model,
        guest_with(owner_of(simulation.home, model), simulation, database) as (owner, guest),
    ):
        await guest.choose(Stage.REALTIME, ModelChoice(provider="openai"))
        model.replies.append("Hello there.")
        await owner.arrive()
        await owner.say("Hello.", "Good morning.")
        await guest.revoke()
        stored = await owner.ended()

    used = await guest.used()
    assert used.tokens == sum(one.input_tokens + one.output_tokens for one in stored.usage) > 0
    assert used.speech_minutes > 0
    assert "no grant" in owner.room_client.problem
    assert stored.turns[-1].text == apology.TEXT
