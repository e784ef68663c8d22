"""Calls while a provider is slow, busy, away or gone. How soon is for a benchmark."""

import asyncio
import time

import pytest

from knowledge import agents, notices, secrets
from knowledge.model_choices import Stage
from tests.rig.contract import Refusal
from tests.rig.models import Calls, Rejects, ScriptedModels, Streams
from tests.rig.owner import SPEECH
from tests.rig.phone import phone_of
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.elevenlabs import ElevenLabs
from tests.rig.providers.openai import KEY, OpenAI
from tests.rig.providers.server import KEY as PLUGINS_KEY
from tests.rig.waiting import eventually
from voice_agent.language.phrases import LANGUAGES
from voice_agent.runtime import addresses

ENGLISH = LANGUAGES["en"]
OUTAGE_SECONDS = 10
ANSWER = "We open at nine."


def answers(phone):
    """Without the holding phrase."""
    return [said for heard in phone.heard if (said := heard.replace(ENGLISH.one_moment, "").strip())]


async def choose(phone, key_name, key, **choices):
    async with phone.scope() as scope:
        await secrets.store(scope, addresses.vault(phone.settings), key_name, key)
        for stage, choice in choices.items():
            await agents.choose_model(scope, phone.agent, Stage(stage), choice)


async def call_and_settle(phone):
    await phone.call()
    await eventually(lambda: ENGLISH.one_moment in phone.models.spoken)


async def ask_during_outage(phone, end_outage):
    phone.models.replies.append(ANSWER)
    phone.models.transcripts.append("When do you open?")
    began = time.monotonic()
    await phone.telephone.microphone.play(SPEECH)
    await asyncio.sleep(OUTAGE_SECONDS)
    spoke_meanwhile = await eventually(lambda: phone.room_client.spoke_at[-1] > began)
    end_outage()
    await eventually(lambda: ANSWER in phone.heard[-1] or phone.room_client.over)
    return (
        spoke_meanwhile,
        ENGLISH.one_moment in " ".join(phone.heard),
        answers(phone)[-1],
        phone.room_client.over,
    )


@pytest.mark.slow
async def test_a_call_is_held_and_goes_on_when_any_stage_fails_or_hangs_for_ten_seconds(simulation):
    async def failing(*stages):
        async with phone_of(simulation.home) as phone:
            await call_and_settle(phone)
            phone.models.failing = dict.fromkeys(stages, 503)
            return await ask_during_outage(phone, phone.models.failing.clear)

    async def hanging(stage):
        async with phone_of(simulation.home) as phone:
            await call_and_settle(phone)
            # The first request alone, since a retry may come just before the outage is over.
            phone.models.hanging.add(stage)
            asked = phone.models.asked.count(stage)
            asking = asyncio.create_task(ask_during_outage(phone, lambda: None))
            await eventually(lambda: phone.models.asked.count(stage) > asked)
            await asyncio.sleep(OUTAGE_SECONDS / 2)
            phone.models.hanging.clear()
            return await asking

    held = (True, True, ANSWER, False)
    assert await asyncio.gather(failing("llm"), failing("stt", "llm", "tts")) == [held] * 2
    assert await asyncio.gather(hanging("stt"), hanging("llm"), hanging("tts")) == [held] * 3


async def test_a_busy_provider_is_waited_for_as_long_as_it_asks(simulation):
    async with phone_of(simulation.home) as phone:
        await call_and_settle(phone)
        busy = Refusal("Rate limit reached.", 429, "rate_limit_exceeded", "requests", {"Retry-After": "4"})
        phone.models.failing = {"llm": busy}
        asking = asyncio.create_task(phone.say("When do you open?", ANSWER))
        await eventually(lambda: "llm" in phone.models.asked)
        await asyncio.sleep(2)
        phone.models.failing = {}
        await asking

        assert (phone.models.asked.count("llm"), answers(phone)[-1], phone.room_client.over) == (
            2,
            ANSWER,
            False,
        )


async def test_a_yes_said_over_the_holding_phrase_is_no_consent(simulation):
    class LosesTheQuestion(ScriptedModels):
        async def _speak(self, request):
            if ENGLISH.consent_question.startswith((await request.json())["input"]):
                await asyncio.Event().wait()
            return await super()._speak(request)

    async with phone_of(simulation.home, LosesTheQuestion, consent="ask") as phone, ScriptedModels() as local:
        simulation.serve_local_models(local)
        await phone.ring()
        # The greeting, and then the phrase.
        await eventually(lambda: len(phone.room_client.spoke_at) == 2)
        await phone.speak("Yes.")
        await eventually(lambda: any(ENGLISH.not_storing in heard for heard in phone.heard))

        assert (await phone.hang_up()).consent.status == "declined"


@pytest.mark.slow
async def test_odd_replies_end_in_an_answer_or_an_apology_and_no_reasoning_is_spoken(simulation):
    no_id = {"tool_calls": [{"function": {"name": "wait_on_hold", "arguments": "{}"}}]}
    async with phone_of(simulation.home, consent="notice") as phone:
        await phone.call()
        await phone.say(
            "One.", Streams(["They want a secret. ", "I will not tell.", "</th", "ink>", "First."])
        )
        await phone.say("Two.", Streams(["<thinking>Secret.</thinking>", " Second."]))
        await phone.say("Three.", "", "Third.")
        await phone.say("Four.", "", Streams(["<think>Only a secret.</think>"]))
        await phone.say("Five.", Streams([no_id]), "Fifth.")
        await phone.say("Six.", Calls("no_such_tool"), "", "")
        stored = await phone.hang_up()

    assert answers(phone)[-6:] == [
        "First.",
        "Second.",
        "Third.",
        ENGLISH.no_reply,
        "Fifth.",
        ENGLISH.no_reply,
    ]
    assert "secret" not in " ".join(phone.models.spoken).lower()
    assert (len(stored.tool_events), stored.end_reason) == (2, "hung_up")


async def test_a_reply_that_breaks_off_is_followed_by_an_apology_and_the_call_goes_on(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.say("Hello.", "Hello to you.")
        await phone.say("When do you open?", Streams(["We open at", None]))
        await phone.say("When do you open?", ANSWER)

    assert answers(phone)[-2:] == [f"We open at {ENGLISH.no_reply}", ANSWER]


async def test_a_servers_explanation_is_kept_only_with_consent(simulation):
    async def rejected(consent):
        async with phone_of(simulation.home, consent=consent) as phone:
            await phone.call()
            phone.models.replies.append(Rejects("Cannot take: purple walrus."))
            await phone.speak("Purple walrus.")
            stored = await phone.dropped()
            assert "answered 400" in phone.room_client.problem
            return "purple walrus" in stored.model_dump_json().lower(), [
                error.message for error in stored.errors
            ]

    (with_consent, [message]), without = await asyncio.gather(rejected("notice"), rejected("off"))

    assert (with_consent, without) == (True, (False, [""]))
    assert 'It said: "Cannot take: purple walrus."' in message
    assert "walrus" not in simulation.home.output("worker").lower()


@pytest.mark.slow
async def test_pinned_models_that_are_gone_give_way_with_one_notice_each_and_the_local_voice_is_last(
    simulation,
):
    async with phone_of(simulation.home, OpenAI) as phone, ScriptedModels() as local:
        simulation.serve_local_models(local)
        openai = phone.models
        gone = {"stt": "gpt-4o-mini-transcribe", "llm": "gpt-4.1-mini", "tts": "gpt-4o-mini-tts"}
        await choose(phone, "openai", KEY, **{stage: openai.choice(model) for stage, model in gone.items()})
        await choose(phone, "openai", KEY, embeddings=openai.choice())
        voices = []
        for denied in ((), ("gpt-realtime-2.1-mini",)):
            openai.denied.update(denied)
            await phone.call()
            await phone.say("When do you open?", ANSWER)
            assert answers(phone)[-1] == ANSWER
            voices.append({used.model for used in (await phone.hang_up()).usage})
        async with phone.scope() as scope:
            told = [notice.text.partition(" Run")[0] for notice in await notices.recent(scope)]

    assert voices == [
        {"gpt-transcribe", "gpt-6-luna", "gpt-realtime-2.1-mini"},
        {"gpt-transcribe", "gpt-6-luna", "en_US-ljspeech-medium"},
    ]
    assert sorted(told) == [
        f"The {stage} model openai {gone[stage]} answered 404: it is gone, or its name or URL is wrong. "
        f"{instead} was used in its place."
        for stage, instead in (
            ("llm", "openai gpt-6-luna"),
            ("stt", "openai gpt-transcribe"),
            ("tts", "local en_US-ljspeech-medium"),
            ("tts", "openai gpt-realtime-2.1-mini"),
        )
    ]


async def test_a_call_runs_on_plugins_that_stream_and_outlives_the_loss_of_their_voice(simulation):
    async with phone_of(simulation.home) as phone, Deepgram() as deepgram, ElevenLabs() as elevenlabs:
        simulation.serve_local_models(phone.models)
        await choose(phone, "deepgram", PLUGINS_KEY, stt=deepgram.choice())
        await choose(phone, "elevenlabs", PLUGINS_KEY, tts=elevenlabs.choice())
        await phone.call()
        for reply in ("We open at 9:30.", ANSWER):
            phone.models.replies.append(reply)
            await phone.telephone.microphone.play(SPEECH)
            await eventually(lambda: reply in phone.heard[-1])  # noqa: B023
            await phone.answered()
            await elevenlabs.__aexit__()
        stored = await phone.hang_up()

    assert {used.provider for used in stored.usage if used.stage == "tts"} == {"elevenlabs", "local"}
    assert deepgram.requests[0]["language"].startswith("en")
