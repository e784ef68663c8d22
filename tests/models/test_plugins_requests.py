"""Requests that go through a provider's real plugin to its stand-in."""

import json
from contextlib import aclosing

import pytest
from livekit import rtc
from livekit.agents import (
    Agent,
    AgentSession,
    APIConnectOptions,
    APIStatusError,
    function_tool,
    llm,
    stt,
    tts,
)
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.agents.utils import http_context
from livekit.agents.voice import io

from knowledge.model_choices import Stage
from policy.read_back import ReadBack
from tests.rig.models import Calls
from tests.rig.providers.anthropic import Anthropic
from tests.rig.providers.azure import Azure
from tests.rig.providers.cartesia import Cartesia
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.elevenlabs import ElevenLabs
from tests.rig.providers.server import KEY, isolate, stored, tone
from voice_agent.conversation.clauses import FirstClause
from voice_agent.models import plugins
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.pipeline import VoiceModels
from voice_agent.models.replayable_text import ReplayableText
from voice_agent.models.tts import Voice

ONCE = APIConnectOptions(max_retry=0, timeout=5)
VOICE_ID = "a1B2c3D4e5F6g7H8i9J0"
READ_BACK = ReadBack("I will ring 555 0100, tomorrow at 9:30 in the morning.", complete=True)
SOUND = rtc.AudioFrame(tone(0.3, 16000), 16000, 1, 4800)


@pytest.fixture
def build(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path)

    def built(stage, choice, key=KEY):
        return aclosing(plugins.build(stage, choice, stored(tmp_path, {choice.provider: key})))

    return built


class InstantSpeaker(io.AudioOutput):
    def __init__(self):
        super().__init__(label="instant", capabilities=io.AudioOutputCapabilities(pause=False))
        self.frames = []

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self.frames.append(frame)

    def flush(self):
        super().flush()
        self.on_playback_finished(
            playback_position=sum(one.duration for one in self.frames), interrupted=False
        )

    def clear_buffer(self):
        pass


async def say(voice, text):
    """The transcript that a session keeps of a line, and the timed words that came with its audio."""
    session = AgentSession(
        tts=voice, vad=None, turn_handling={"turn_detection": "manual"}, use_tts_aligned_transcript=True
    )
    session.output.audio = speaker = InstantSpeaker()
    await session.start(Agent(instructions=""))
    speech = await session.say(text)
    await session.aclose()
    assert speaker.frames
    timed = [word for frame in speaker.frames for word in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ())]
    return speech.chat_items[0].text_content, timed


@pytest.mark.parametrize("stand_in", [ElevenLabs, Cartesia])
async def test_a_read_back_with_numbers_is_found_in_the_timed_words_of_a_voice(stand_in, build):
    async with http_context.open(), stand_in() as server, build(Stage.TTS, server.choice()) as voice:
        transcript, timed = await say(voice, READ_BACK.text)

    assert READ_BACK.was_said_in(transcript)
    assert READ_BACK.was_said_in("".join(timed))


async def test_the_elevenlabs_plugin_as_it_comes_loses_a_read_back(build):
    plugin = plugins.model_class(Stage.TTS, "elevenlabs")
    async with http_context.open(), ElevenLabs() as server, plugin(api_key=KEY, base_url=server.url) as voice:
        transcript, _ = await say(voice, READ_BACK.text)

    assert "nine" in transcript
    assert not READ_BACK.was_said_in(transcript)


@pytest.mark.parametrize(
    ("stand_in", "options"),
    [(ElevenLabs, {"preferred_alignment": "normalized"}), (Cartesia, {"use_normalized_timestamps": True})],
)
async def test_a_read_back_is_found_though_the_owner_asked_for_normalised_timings(stand_in, options, build):
    async with http_context.open(), stand_in() as server, build(Stage.TTS, server.choice(options)) as voice:
        assert await say(voice, READ_BACK.text) == (READ_BACK.text, [])


@pytest.mark.parametrize("with_fallback", [False, True])
async def test_a_read_back_is_found_with_an_unlisted_voice_that_normalises(with_fallback, build, monkeypatch):
    monkeypatch.setattr(plugins, "LISTED", ())
    async with http_context.open(), ElevenLabs() as server, build(Stage.TTS, server.choice()) as voice:
        used = tts.FallbackAdapter([voice]) if with_fallback else voice
        assert await say(used, READ_BACK.text) == (READ_BACK.text, [])


@pytest.mark.parametrize(
    ("model", "language", "sent"),
    [
        (None, "de", ("eleven_turbo_v2_5", "de")),
        ("eleven_flash_v2_5", "en-GB", ("eleven_flash_v2_5", "en")),
        ("eleven_flash_v2", "en", ("eleven_flash_v2", None)),
        ("eleven_flash_v2", "de", ("eleven_flash_v2_5", "de")),
        ("eleven_multilingual_v2", "de", ("eleven_multilingual_v2", None)),
    ],
)
async def test_elevenlabs_gets_the_voice_and_a_language_that_the_model_takes(model, language, sent, build):
    async with (
        http_context.open(),
        ElevenLabs() as server,
        build(Stage.TTS, server.choice(model=model, voice=VOICE_ID, language=language)) as voice,
    ):
        await say(voice, "Hallo.")
        assert (await voice.synthesize("Hallo.", conn_options=ONCE).collect()).duration

    assert [(one["voice"], one["model_id"], one.get("language_code")) for one in server.requests] == [
        (VOICE_ID, *sent)
    ] * 2


async def test_elevenlabs_transcribes_a_call_with_a_model_that_it_still_serves(build):
    async with (
        http_context.open(),
        ElevenLabs() as server,
        build(Stage.STT, server.choice(language="de-DE")) as ears,
    ):
        heard = await ears.recognize(SOUND, conn_options=ONCE)

    assert heard.alternatives[0].text == "Hello."
    assert server.requests == [{"model_id": "scribe_v2", "language_code": "de", "tag_audio_events": "false"}]


async def test_cartesia_gets_the_lines_language(build):
    async with (
        http_context.open(),
        Cartesia() as server,
        build(Stage.TTS, server.choice(voice="an-id", language="de")) as voice,
    ):
        await say(voice, "Guten Tag.")

    assert {(one["voice"]["id"], one["language"]) for one in server.requests} == {("an-id", "de")}


async def test_azure_speaks_signs_that_mean_something_in_ssml(build):
    text = 'Müller & Söhne: 1 < 2 <audio src="a.wav"/>'
    async with (
        http_context.open(),
        Azure() as server,
        build(Stage.TTS, server.choice(language="de")) as voice,
    ):
        transcript, _ = await say(voice, text)

    assert server.requests == [{"language": "de-DE", "voice": "de-DE-KatjaNeural", "text": text}]
    assert transcript == text


@pytest.mark.parametrize(
    ("model", "language", "sent"),
    [
        (None, "en", ("nova-3", "en")),
        (None, "de", ("nova-3", "de")),
        (None, "de-DE", ("nova-3", "de")),
        (None, "auto", ("nova-3", "multi")),
        ("nova-3-medical", "de", ("nova-3", "de")),
    ],
)
async def test_deepgram_transcribes_a_stream_in_a_language_that_the_model_has(model, language, sent, build):
    async with (
        http_context.open(),
        Deepgram() as server,
        build(Stage.STT, server.choice(model=model, language=language)) as ears,
        ears.stream(conn_options=ONCE) as stream,
    ):
        stream.push_frame(SOUND)
        stream.end_input()
        # The plugin ends the stream only at its next keep-alive, five seconds on.
        final = await anext(one async for one in stream if one.type is stt.SpeechEventType.FINAL_TRANSCRIPT)

    assert final.alternatives[0].text == "Hello."
    assert [(one["model"], one["language"]) for one in server.requests] == [sent]


def asked(words):
    chat = llm.ChatContext()
    chat.add_message(role="system", content="Be brief.")
    chat.add_message(role="user", content=words)
    return chat


@pytest.mark.parametrize(
    ("options", "words"), [({}, 3000), ({"max_tokens": 7}, 7), ({"max_completion_tokens": 9}, 9)]
)
async def test_a_long_reply_of_anthropics_is_cut_only_where_the_owner_says(options, words, build):
    async with Anthropic() as server, build(Stage.LLM, server.choice(options)) as model:
        server.replies.append(" ".join(["word"] * 3000))
        reply = await model.chat(chat_ctx=asked("Write it all."), conn_options=ONCE).collect()

    assert len(reply.text.split()) == words


@pytest.mark.parametrize("result", ["Dr Patel", '[{"name": "Dr Patel"}]', "[1] Dr Patel"])
async def test_anthropic_calls_a_tool_and_is_given_its_result_as_text(result, build):
    async def never(raw_arguments: dict):
        raise AssertionError

    tools = [function_tool(never, raw_schema={"name": "look_up", "parameters": {"type": "object"}})]
    chat = asked("Who is my dentist?")
    async with Anthropic() as server, build(Stage.LLM, server.choice(model="claude-haiku-4-5")) as model:
        server.replies.extend([Calls("look_up", {"what": "dentist"}), "It is Dr Patel."])
        (call,) = (await model.chat(chat_ctx=chat, tools=tools, conn_options=ONCE).collect()).tool_calls
        named = {"call_id": call.call_id, "name": call.name}
        chat.items.append(llm.FunctionCall(arguments=call.arguments, **named))
        chat.items.append(llm.FunctionCallOutput(output=result, is_error=False, **named))
        reply = await model.chat(chat_ctx=chat, tools=tools, conn_options=ONCE).collect()

    assert json.loads(call.arguments) == {"what": "dentist"}
    assert reply.text == "It is Dr Patel."
    assert server.requests[1]["messages"][-1]["content"][0]["content"] in (
        result,
        [{"type": "text", "text": result}],
    )
    assert chat.items[-1].output == result


async def test_anthropic_answers_when_the_agent_spoke_last(build):
    chat = asked("Look it up.")
    chat.add_message(role="assistant", content="One moment.")
    async with Anthropic() as server, build(Stage.LLM, server.choice(model="claude-sonnet-5-5")) as model:
        reply = await model.chat(chat_ctx=chat, conn_options=ONCE).collect()

    assert reply.text == "Hello."
    assert chat.items[-1].text_content == "One moment."


async def test_a_wrong_key_comes_back_as_the_providers_status(build):
    async with Anthropic() as server, build(Stage.LLM, server.choice(), key="wrong") as model:
        with pytest.raises(APIStatusError) as failure:
            await model.chat(chat_ctx=asked("Hello."), conn_options=ONCE).collect()

    assert failure.value.status_code == 401


async def test_a_conversations_models_may_be_of_three_providers(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path)
    async with http_context.open(), Deepgram() as ears, Anthropic() as chat, ElevenLabs() as voice:
        servers = {Stage.STT: ears, Stage.LLM: chat, Stage.TTS: voice}
        chosen = {stage: (server.choice(),) for stage, server in servers.items()}
        keys = stored(tmp_path, {server.provider: KEY for server in servers.values()})
        async with aclosing(VoiceModels(chosen, keys, Unobserved())) as models:
            heard = await models.recognizer.recognize([SOUND])
            chat.replies.append("Hello at 9:30.")
            reply = await models.chat.text([("user", heard.alternatives[0].text)], 100)
            transcript, _ = await say(models.voice.model, reply)

    assert chat.requests[0]["messages"][0]["content"][0]["text"] == "Hello."
    assert transcript == "Hello at 9:30."


@pytest.mark.parametrize("stand_in", [ElevenLabs, Cartesia])
async def test_a_streaming_voice_gets_figures_in_words_and_times_the_written_text(
    stand_in, tmp_path, monkeypatch
):
    def note(stream, text):
        pushed.append(text)
        push_text(stream, text)

    async def parts():
        for character in READ_BACK.text:
            yield character

    pushed, push_text = [], tts.SynthesizeStream.push_text
    monkeypatch.setattr(tts.SynthesizeStream, "push_text", note)
    isolate(monkeypatch, tmp_path)
    async with http_context.open(), stand_in() as server:
        choice = server.choice()
        factory = Factory({Stage.TTS: (choice,)}, stored(tmp_path, {choice.provider: KEY}))
        async with aclosing(factory), aclosing(ReplayableText(parts())) as text:
            frames = [frame async for frame in Voice(factory, Unobserved()).speak(text, FirstClause())]

    timed = [word for frame in frames for word in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ())]
    assert "".join(timed) == READ_BACK.text
    assert "nine thirty" in "".join(pushed)
