"""Against llama.cpp's `llama-server` itself."""

import json

import pytest
from livekit.agents import llm

from knowledge.model_choices import ModelChoice
from tests.rig.chat_model import chat_model, keys_of
from voice_agent.tools import schemas
from voice_agent.tools.builtin import BUILT_IN


def choice(server, tokens):
    options = {"max_completion_tokens": tokens}
    return ModelChoice(provider="compatible", model="small", url=server.url, options=options)


def message(role, text):
    return llm.ChatMessage(role=role, content=[text])


async def test_a_greeting_a_tool_call_and_a_recalled_memory_pass_a_strict_template(llama_server, tmp_path):
    # The words of the template's example, which is all that a model so small can follow.
    history = [message("system", "Be brief."), "The time."]
    async with chat_model(keys_of(tmp_path), choice(llama_server, 32)) as asked:
        [call] = (await asked.deltas(*history))[-1].calls
        assert (call.name, json.loads(call.arguments)) == ("get_time", {})

        called = {"call_id": call.call_id, "name": call.name}
        history.insert(1, message("assistant", "Hello."))
        history += [
            llm.FunctionCall(**called, arguments=call.arguments),
            llm.FunctionCallOutput(**called, output="It is noon.", is_error=False),
            message("assistant", "It is noon."),
            message("system", "A memory: My dentist is Dr Patel."),
            "Who is my dentist?",
        ]
        assert await asked.text(*history, tool_choice="none", max_completion_tokens=2)
        assert await asked.model.failover.candidates[0].model.is_self_hosted()

    assert asked.usage[1].prompt_tokens > asked.usage[0].prompt_tokens > 0


@pytest.mark.parametrize("llama_server", [1], indirect=True, ids=["one layer"])
async def test_every_built_in_tool_makes_a_grammar(llama_server, tmp_path):
    tools = [
        {"name": one.tool.name, "description": "", "parameters": schemas.adapted(one.tool.schema)}
        for one in BUILT_IN
    ]
    async with chat_model(keys_of(tmp_path), choice(llama_server, 1)) as asked:
        async for _ in asked.model.stream(llm.ChatContext([message("user", "Hello.")]), tools):
            pass

    assert asked.usage[0].prompt_tokens > 20 * len(tools)
    assert "failed to parse grammar" not in llama_server.log.read_text()
