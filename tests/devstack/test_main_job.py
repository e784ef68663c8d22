"""`dev` in an empty home holds a spoken conversation with a person's recording, a recalled memory and a tool call."""

import contextlib
import re
import signal
from pathlib import Path

import openai
import pytest

from tests.rig.models import Calls
from tests.rig.providers.openai import OpenAI
from tests.rig.waiting import eventually
from voice_agent.models.local import catalog
from voice_agent.tools.builtin import BUILT_IN

# "The Middle Ages brought calligraphy to perfection, and it was natural therefore", of LJ Speech.
RECORDING = Path(__file__).parents[3] / "shared" / "data" / "speech" / "ljspeech" / "LJ001-0016.wav"
MEMORY = "My calligraphy teacher is Mrs Okafor."

pytestmark = [
    pytest.mark.local_models,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not RECORDING.exists(), reason="outside data is absent"),
]


@contextlib.asynccontextmanager
async def running(home):
    dev = home.start("dev")
    try:
        await eventually(lambda: "Ready." in home.output("dev") or dev.poll() is not None, 300)
        assert "Ready." in home.output("dev")
        yield
    finally:
        dev.send_signal(signal.SIGINT)
        await eventually(lambda: dev.poll() is not None)


async def converse(home):
    """Returns the model of each stage."""
    memory = await home.json("memory", "add", MEMORY)
    async with running(home):
        talked = await home.json(
            "talk", "--say", "Tell me the current date and time.", "--audio", RECORDING, seconds=600
        )
        assert talked == await home.json("session", "show", talked["session_id"])

    heard = " ".join(turn["text"] for turn in talked["turns"] if turn["role"] == "user")
    assert re.search("time.*Middle Ages.*calligraphy", heard, re.I), talked
    assert ("get_time", "ok") in [(event["tool"], event["status"]) for event in talked["tool_events"]], talked
    assert memory["id"] in talked["turns"][-1]["recalled"], talked
    assert talked["end_reason"] == "hung_up"
    assert [error for error in talked["errors"] if error["stage"] != "recall"] == []
    return {used["stage"]: used["model"] for used in talked["usage"]}


async def test_on_the_local_models(empty_home):
    assert await converse(empty_home) == {stage: catalog.DEFAULTS[stage] for stage in ("stt", "llm", "tts")}


async def test_with_only_a_key_for_openai(empty_home, local_models):
    class Listens(OpenAI):
        async def transcript(self, recording):
            async with openai.AsyncOpenAI(base_url=local_models.url, api_key=local_models.token) as whisper:
                return (await whisper.audio.transcriptions.create(model="whisper-base", file=recording)).text

    def reply(request):
        last = request["messages"][-1]
        return (
            "It is noon."
            if last["role"] == "tool"
            else "Quite."
            if MEMORY in last["content"]
            else Calls("get_time")
        )

    async with Listens() as provider:
        provider.replies.extend([reply] * 20)
        # A busy machine is not to decide whether recall is in time.
        empty_home.variables |= provider.variables | {"VOICE_AGENT_RECALL_DEADLINE_MS": "2000"}
        served = await converse(empty_home)

    assert served == {"stt": "gpt-transcribe", "llm": "gpt-6-luna", "tts": catalog.DEFAULTS["tts"]}


async def test_with_llama_server_as_the_chat_model(empty_home, llama_server):
    empty_home.variables["VOICE_AGENT_RECALL_DEADLINE_MS"] = "2000"
    await empty_home.json(
        "model",
        "set",
        "llm",
        "compatible",
        "smollm2",
        "--url",
        llama_server.url,
        "--option",
        "max_completion_tokens=32",
    )
    # Two cores take two minutes over the usual list, from which a model so small chooses badly.
    for name in {one.tool.name for one in BUILT_IN} - {"get_time", "remember"}:
        await empty_home.run("grant", "deny", name)

    assert (await converse(empty_home))["llm"] == "smollm2"
    assert "failed to parse grammar" not in llama_server.log.read_text()
