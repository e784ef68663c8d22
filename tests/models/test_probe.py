"""`doctor` and `model set` try a model for real."""

from datetime import date

import pytest

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError
from tests.rig.chat_model import keys_of
from tests.rig.providers import server
from tests.rig.providers.anthropic import Anthropic
from tests.rig.providers.azure import Azure
from tests.rig.providers.cartesia import Cartesia
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.elevenlabs import ElevenLabs
from tests.rig.providers.openai import KEY, OpenAI
from voice_agent.models.probe import check_settings
from voice_agent.models.selection import completed
from voice_agent.runtime import loopback
from voice_agent.services import doctor


async def verdicts(tmp_path, stage, choice, key):
    """With the right key and with a wrong one."""
    return [
        await doctor.of_model(stage, stage, choice, keys_of(tmp_path, {choice.provider: one}), ["de"])
        for one in (key, "wrong-key")
    ]


@pytest.mark.parametrize(
    ("provider", "stage"),
    [
        (Anthropic, Stage.LLM),
        (Azure, Stage.TTS),
        (Cartesia, Stage.TTS),
        (Deepgram, Stage.STT),
        (ElevenLabs, Stage.TTS),
        (ElevenLabs, Stage.STT),
    ],
)
async def test_a_plugins_provider_is_asked_and_a_wrong_key_is_found(tmp_path, provider, stage):
    async with provider() as stand_in:
        right, wrong = await verdicts(tmp_path, stage, stand_in.choice(), server.KEY)

    assert (right.state, wrong.state, bool(stand_in.requests)) == ("ok", "failed", True)
    assert "key set" in wrong.remedy


@pytest.mark.parametrize("stage", [Stage.STT, Stage.LLM, Stage.TTS, Stage.REALTIME, Stage.EMBEDDINGS])
async def test_each_of_openais_defaults_is_asked_and_a_wrong_key_is_found(tmp_path, stage):
    async with OpenAI() as openai:
        openai.replies.append("Hello.")
        right, wrong = await verdicts(tmp_path, stage, choice := completed(stage, openai.choice()), KEY)

    assert (right.state, wrong.state, choice.model in openai.served) == ("ok", "failed", True)
    assert "401" in wrong.detail


@pytest.mark.parametrize(("today", "state"), [(date(2027, 1, 1), "todo"), (date(2027, 2, 1), "failed")])
@pytest.mark.parametrize(
    ("stage", "model", "last_day"),
    [
        (Stage.LLM, "gpt-4.1-mini", "2027-01-14"),
        (Stage.TTS, "tts-1", "2027-01-06"),
        (Stage.REALTIME, "gpt-realtime", "2027-01-20"),
    ],
)
async def test_doctor_gives_the_shutdown_date_before_it_and_after_it(
    tmp_path, stage, model, last_day, today, state
):
    async with OpenAI() as openai:
        openai.today = today
        openai.replies.append("Hello.")
        check = await doctor.of_model(stage, stage, openai.choice(model), keys_of(tmp_path, {"openai": KEY}))

    assert (check.state, last_day in check.detail, "model set" in check.remedy) == (state, True, True)


@pytest.mark.parametrize(
    ("stage", "fields", "cause"),
    [
        (Stage.LLM, {"provider": "openai", "options": {"temprature": 1}}, "temprature"),
        (Stage.TTS, {"provider": "openai", "options": {"pitch": 1}}, "pitch"),
        (Stage.STT, {"provider": "deepgram", "options": {"punctuat": True}}, "punctuate"),
    ],
)
async def test_settings_are_checked_also_before_there_is_a_key(tmp_path, stage, fields, cause):
    choice = completed(stage, ModelChoice(**fields))

    await check_settings(stage, choice.model_copy(update={"options": {}}), keys_of(tmp_path), [])
    with pytest.raises(InvalidInputError, match=cause):
        await check_settings(stage, choice, keys_of(tmp_path), [])


async def test_model_set_keeps_a_model_that_is_away_and_refuses_one_that_is_gone(home):
    nowhere = f"http://127.0.0.1:{loopback.free_port()}/v1"
    async with OpenAI() as openai:
        home.variables |= openai.variables
        away = await home.run("model", "set", "llm", "compatible", "own", "--url", nowhere)
        refusal = await home.fails("model", "set", "llm", "openai", "gpt-4.1")
        kept, asked = await home.json("model", "show"), len(openai.asked)
        forced = await home.json("model", "set", "llm", "openai", "gpt-4.1", "--no-check")

    assert (away.status, "could not be tried" in away.err) == (0, True)
    assert "The model `gpt-4.1` does not exist" in refusal
    assert (kept["llm"]["model"], forced["llm"]["model"], len(openai.asked)) == ("own", "gpt-4.1", asked)
