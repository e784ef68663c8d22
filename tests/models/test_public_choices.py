"""Models that were chosen through the API."""

import contextlib

import aiohttp
import openai
import pytest
from livekit.agents import APIConnectionError

from knowledge.fleet import environment
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import RefusedError, UnavailableError
from tests.rig.internet import PUBLIC, listening
from tests.rig.owner import SPEECH
from tests.rig.realtime import ScriptedRealtime
from tests.rig.waiting import eventually
from voice_agent.models import embedder, endpoints, selection
from voice_agent.models.errors import classify
from voice_agent.models.failover import Unobserved
from voice_agent.models.keys import Keys
from voice_agent.models.pipeline import VoiceModels
from voice_agent.runtime import addresses, audio
from voice_agent.runtime.settings import Settings

pytestmark = pytest.mark.usefixtures("internet")


@pytest.fixture
def keys(tmp_path):
    settings = Settings(VOICE_AGENT_HOME=tmp_path, OPENAI_API_KEY="sk-operator")
    return Keys(settings, {"mine": addresses.vault(settings).seal("sk-mine")})


def describe(error, choice):
    return str(classify(error, Stage.LLM, choice))


def marked(**fields):
    return ModelChoice(public_only=True, **fields)


@pytest.mark.parametrize(
    "choice",
    [
        marked(provider="openai", options={"base_url": "http://private.test/v1"}),
        marked(provider="compatible", model="m", url="http://public.test", options={"extra_headers": {}}),
        marked(provider="local", model="/models/own.gguf"),
        marked(provider="local", model="own.GGUF"),
        marked(provider="plugin", model="ws://private.test"),
        marked(provider="plugin", voice="a/../../file"),
    ],
)
def test_a_choice_cannot_name_an_address_or_a_file_in_another_way(choice, keys):
    with pytest.raises(RefusedError, match="command line"):
        selection.checked(Stage.LLM, choice, keys)


def test_harmless_settings_are_stored_with_the_mark(keys):
    for choice in (
        marked(provider="openai", model="ft:gpt-4.1:org::id", key="openai", options={"temperature": 0.2}),
        marked(provider="compatible", model="/models/m.gguf", url="http://public.test/v1", key="mine"),
        marked(provider="local", model="smollm2-1.7b"),
    ):
        assert selection.checked(Stage.LLM, choice, keys) == choice


def test_the_operators_keys_cannot_be_named_for_a_url(keys):
    choice = marked(provider="compatible", model="m", url="http://public.test/v1", key="OpenAI")
    with pytest.raises(RefusedError, match="environment"):
        selection.checked(Stage.LLM, choice, keys)
    for name in ("openai", f"{environment.PREFIX}agent/KEY"):
        with pytest.raises(RefusedError, match="environment"):
            endpoints.endpoint(choice.model_copy(update={"key": name}), keys)


async def test_nothing_of_the_operators_environment_is_sent(keys, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "of-the-operator")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer operator\nX-Gateway: operator")
    async with listening(PUBLIC) as (port, requests):
        choice = marked(provider="compatible", model="m", url=f"http://public.test:{port}/v1")
        async with endpoints.client(choice, keys) as client:
            await client.get("/models", cast_to=object)

    assert requests[0].headers["Authorization"] == "Bearer none"
    assert "operator" not in str(requests[0].raw_headers)


async def test_chat_speech_and_embeddings_work_at_a_public_address(keys, models):
    choice = models.choice(public_only=True, key="mine")
    models.transcripts.append("Hello.")
    async with endpoints.client(choice, keys) as client:
        assert [
            chunk
            async for chunk in await client.chat.completions.create(
                model="m", messages=[{"role": "user", "content": "Hello."}], stream=True
            )
        ]
        assert (
            await client.audio.transcriptions.create(model="m", file=audio.as_wav(SPEECH, 24000))
        ).text == "Hello."
        speech = client.audio.speech.with_streaming_response
        async with speech.create(model="m", voice="v", input="Hello.", response_format="pcm") as sound:
            assert await sound.read()
    async with contextlib.aclosing(embedder.Served(choice, keys)) as served:
        assert await served.embed(["Hello."])

    assert models.keys == {"sk-mine"}


async def test_a_private_address_gets_no_request_and_the_failure_says_why(keys, models, internet):
    internet.public.clear()
    choice = models.choice(public_only=True)
    async with endpoints.client(choice, keys) as client:
        with pytest.raises(openai.APIConnectionError) as failure:
            await client.get("/models", cast_to=object)
    async with contextlib.aclosing(embedder.Served(choice, keys)) as served:
        with pytest.raises(UnavailableError, match="command line"):
            await served.embed(["Hello."])

    assert "command line" in describe(failure.value, choice)
    assert not models.keys


async def test_a_marked_choice_does_not_borrow_the_operators_client_for_the_same_url(keys, models, internet):
    internet.public.clear()
    chosen = {
        Stage.LLM: (models.choice(),),
        Stage.STT: (models.choice(public_only=True),),
        Stage.TTS: (models.choice(),),
    }
    async with contextlib.aclosing(VoiceModels(chosen, keys, Unobserved())) as voice:
        with pytest.raises(openai.APIConnectionError):
            await voice.recognizer.model._client.get("/models", cast_to=object)

    assert not models.keys


async def test_a_transcribers_websocket_is_checked(keys, models, internet):
    internet.public.clear()
    chosen = dict.fromkeys(selection.PIPELINE, (models.choice(public_only=True),))
    async with contextlib.aclosing(VoiceModels(chosen, keys, Unobserved())) as voice:
        with pytest.raises(aiohttp.ClientConnectorError) as failure:
            await voice.recognizer.model._connect_ws(5)

    assert "loopback" in describe(failure.value, models.choice())
    assert not models.keys


async def test_a_realtime_models_websocket_is_checked(keys, internet):
    async with ScriptedRealtime() as server:
        chosen = {Stage.REALTIME: (server.choice(public_only=True),)}
        async with contextlib.aclosing(VoiceModels(chosen, keys, Unobserved())) as voice:
            session = voice.llm.session()
            await eventually(lambda: server.received)
            internet.public.clear()
            with pytest.raises(APIConnectionError) as failure:
                await session._create_ws_conn()
            await session.aclose()

    assert "loopback" in describe(failure.value, server.choice())
