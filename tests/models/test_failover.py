import asyncio
import contextlib

import pytest
from livekit import rtc

from knowledge.model_choices import Stage
from tests.rig.chat_model import chat_model, keys_of
from tests.rig.contract import Refusal
from tests.rig.models import Rejects, ScriptedModels
from tests.rig.owner import SPEECH
from tests.rig.providers.openai import KEY, OpenAI
from tests.rig.waiting import eventually
from voice_agent.models.errors import Kind, ModelError
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.selection import completed, select
from voice_agent.models.stt import Recognizer
from voice_agent.models.tts import Voice, is_fallback_audio


@pytest.fixture
async def openai():
    async with OpenAI() as server:
        yield server


@pytest.fixture
def keys(tmp_path):
    """With no local voice in its cache."""
    return keys_of(tmp_path, {"openai": KEY}, model_outage_seconds=0.3, cache=tmp_path)


async def test_a_model_that_is_gone_is_asked_once_and_its_successor_serves_with_one_notice(openai, keys):
    async with chat_model(keys, openai.choice("gpt-4.1")) as asked:
        assert [await asked.text() for _ in range(3)] == ["All right."] * 3

    assert (openai.served, openai.asked.count("llm")) == (["gpt-6-luna"] * 3, 4)
    [notice] = set(asked.observer.notices)
    assert "openai gpt-6-luna was used in its place" in notice.text
    assert openai.url not in notice.text


async def test_a_default_that_the_key_may_not_use_gives_way_to_the_next(openai, keys):
    openai.denied.add("gpt-6-luna")
    async with chat_model(keys, completed(Stage.LLM, openai.choice())) as asked:
        assert await asked.text() == "All right."

    assert openai.served == ["gpt-5.6-luna"]


@pytest.mark.parametrize("reply", [Rejects("Too long."), None])
async def test_a_pinned_model_that_is_only_busy_or_rejects_one_request_is_not_replaced(openai, keys, reply):
    openai.replies.append(reply)
    openai.failing = {} if reply else {"llm": 503}
    async with chat_model(keys, openai.choice("gpt-6-sol")) as asked:
        with pytest.raises(ModelError, match="gpt-6-sol"):
            await asked.text()
        openai.failing = {}
        openai.replies.clear()
        await asyncio.sleep(1)
        await asked.text()

    assert (set(openai.served), asked.observer.notices) == ({"gpt-6-sol"}, [])


async def test_another_providers_model_never_falls_over_to_openai(openai, models, keys):
    models.failing = {"llm": 404}
    with_openai = keys_of(keys.settings.home_folder, {"openai": KEY}, openai_base_url=openai.url)
    async with chat_model(with_openai, models.choice()) as asked:
        with pytest.raises(ModelError):
            await asked.text()

    assert openai.asked == []
    assert "No other model took over" in asked.observer.notices[0].text


async def test_the_fallback_serves_while_the_first_model_is_tried_again_in_the_background(models, keys):
    async def first_is_back():
        return await asked.text() == "All right."

    async with (
        ScriptedModels() as second,
        chat_model(keys, models.choice("first"), second.choice("second")) as asked,
    ):
        second.replies.extend(["Second."] * 2000)
        models.failing = {"llm": 503}
        assert await asked.text() == "Second."
        models.failing = {}
        await eventually(first_is_back)

    assert len(models.chats) == 2
    assert "compatible second was used in its place" in asked.observer.notices[0].text


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (Refusal("Slow down.", 429, headers={"Retry-After": "3600"}), Kind.TRANSIENT),
        (Refusal("You exceeded your quota.", 429, "insufficient_quota"), Kind.REFUSED),
        (Refusal("It was decommissioned.", 400, "model_decommissioned"), Kind.REFUSED),
        (Refusal("The context is too long."), Kind.BAD_REQUEST),
    ],
)
async def test_what_no_retry_can_mend_fails_at_once_with_the_servers_explanation(models, keys, refusal, kind):
    models.failing = {"llm": refusal}
    async with chat_model(keys, models.choice()) as asked:
        with pytest.raises(ModelError) as failure:
            await asked.text()

    assert (failure.value.kind, models.asked.count("llm")) == (kind, 1)
    assert refusal.error["message"] in failure.value.describe(explained=True)
    assert refusal.error["message"] not in str(failure.value)


async def test_an_explanation_holds_no_key(models, tmp_path):
    models.failing = {
        "llm": Refusal("Neither hunter2, sk-proj-ab12, abcd****wxyz nor " + "a1" * 20 + " will do.", 401)
    }
    async with chat_model(keys_of(tmp_path, {"own": "hunter2"}), models.choice(key="own")) as asked:
        with pytest.raises(ModelError) as failure:
            await asked.text()

    assert failure.value.explanation == "Neither [key], [key] [key] nor [key] will do."


@pytest.mark.parametrize("stage", [Stage.STT, Stage.TTS])
@pytest.mark.timeout(20)
async def test_speech_and_recognition_keep_to_our_deadline_and_not_to_their_plugins_30_seconds(
    models, tmp_path, stage
):
    models.hanging.add(stage)
    keys = keys_of(tmp_path, model_deadline_seconds=0.2, model_outage_seconds=0, cache=tmp_path)
    async with contextlib.aclosing(Factory({stage: (models.choice(),)}, keys)) as factory:
        if stage is Stage.STT:
            asking = Recognizer(factory, Unobserved()).recognize(
                [rtc.AudioFrame(SPEECH.tobytes(), 24000, 1, len(SPEECH))]
            )
        else:
            asking = anext(Voice(factory, Unobserved()).synthesize("Hello."))
        with pytest.raises(ModelError, match="did not answer in time"):
            await asking

    assert models.asked.count(stage) <= 1


async def test_openais_voice_plays_no_sentence_that_it_has_reworded(openai, keys):
    openai.rewordings = {"May I record this call?": "Mind if I record?", "It is nine thirty.": "it is 9 30"}
    chosen = {Stage.TTS: (completed(Stage.TTS, openai.choice(voice="coral")),)}
    async with contextlib.aclosing(Factory(chosen, keys)) as factory:
        voice, played = Voice(factory, Unobserved()), []
        assert sum([frame.duration async for frame in voice.synthesize("It is 9:30.")]) > 0.5
        with pytest.raises(ModelError) as failure:
            played.append(await anext(voice.synthesize("May I record this call?")))

    assert (played, failure.value.explanation) == ([], "It does not keep to the words that it is given.")
    assert openai.received[0]["session"]["audio"]["output"]["voice"] == "coral"


async def test_with_a_key_and_no_model_server_the_agent_still_has_a_voice(openai, tmp_path):
    keys, observer = keys_of(tmp_path, {"openai": KEY}, openai_base_url=openai.url), Unobserved()
    async with contextlib.aclosing(Factory(select({}, keys), keys)) as factory:
        frames = [frame async for frame in Voice(factory, observer).synthesize("Hello.")]

    assert (openai.spoken, all(map(is_fallback_audio, frames))) == (["Hello."], True)
    assert "The local model server is not running" in observer.notices[0].text
