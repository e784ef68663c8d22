"""What each kind of server is sent, and what is made of its replies."""

import json

import pytest
from livekit.agents import llm

from knowledge.model_choices import Stage
from tests.rig.chat_model import chat_model, keys_of
from tests.rig.models import Calls, Streams
from tests.rig.providers.compatible import DeepSeek, Gemini
from tests.rig.providers.openai import KEY, OpenAI
from voice_agent.models.selection import completed


def answered(calls):
    """As a conversation keeps them."""
    return [
        *(
            llm.FunctionCall(
                id=f"r/{one.call_id}",
                call_id=one.call_id,
                name=one.name,
                arguments=one.arguments,
                extra=one.extra or {},
            )
            for one in calls
        ),
        *(llm.FunctionCallOutput(call_id=one.call_id, output="Noon.", is_error=False) for one in calls),
    ]


async def round_trip(asked, server):
    server.replies.extend([Calls("get_time"), "It is noon."])
    calls = (await asked.deltas("What time is it?"))[-1].calls
    return await asked.text("What time is it?", *answered(calls))


@pytest.mark.parametrize(
    ("model", "options", "protocol", "effort"),
    [
        (None, {"temperature": 0.4}, "chats", "none"),
        ("gpt-6-luna", {"reasoning_effort": "high", "max_completion_tokens": 900}, "responses", "high"),
        ("gpt-6.1-sol", {"temperature": 0.4, "verbosity": "low"}, "responses", "low"),
        ("gpt-6.3-astra", {}, "responses", "low"),
    ],
)
async def test_each_of_openais_models_calls_tools_in_the_way_that_it_can(
    tmp_path, model, options, protocol, effort
):
    async with OpenAI() as openai:
        choice = completed(Stage.LLM, openai.choice(model, options=options))
        async with chat_model(keys_of(tmp_path, {"openai": KEY}), choice) as asked:
            assert await round_trip(asked, openai) == "It is noon."

    _, second = getattr(openai, protocol)
    assert (second.get("reasoning_effort") or second["reasoning"]["effort"]) == effort
    assert [used.prompt_tokens for used in asked.usage] == [100, 100]
    if protocol == "responses":
        assert (second["store"], second["tools"][0]["strict"]) == (False, False)
        assert second["input"][1]["encrypted_content"] == "sealed 1"


@pytest.mark.parametrize(("provider", "model"), [(DeepSeek, "deepseek-flash"), (Gemini, "gemini-3.8-flash")])
async def test_a_provider_gets_its_own_reasoning_back_takes_anothers_calls_and_gives_none_away(
    tmp_path, models, provider, model
):
    keys = keys_of(tmp_path)
    async with (
        provider() as server,
        chat_model(keys, server.choice(model)) as asked,
        chat_model(keys, models.choice()) as other,
    ):
        assert await round_trip(asked, server) == "It is noon."
        for first, then, its in ((asked, other, server), (other, asked, models)):
            its.replies.append(Calls("get_time"))
            assert await then.text("Now?", *answered((await first.deltas("Now?"))[-1].calls)) == "All right."


def part(name=None, arguments="", **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


@pytest.mark.parametrize(
    "deltas",
    [
        [
            part("a", index=0, id="1"),
            part("b", index=1, id="2"),
            part(None, '{"x": 1}', index=0),
            part(None, "{}", index=1),
        ],
        [part("a", '{"x": 1}', index=0), part("b", "{}", index=1)],
        [part("a", '{"x":'), part(None, " 1}"), part("b", "{}")],
        [part("a", '{"x": 1}', index=0, id="same"), part("b", "{}", index=0, id="same")],
        [
            part("a", '{"x":', index=0, id="1"),
            part("a", " 1}", index=0, id="1"),
            part("b", "{}", index=0, id="2"),
        ],
        [part("a", {"x": 1}, index=0, id="old"), part("b", "{}", index=1, id="")],
    ],
    ids=["interleaved", "no id", "no index", "one id", "name repeated", "object, and an earlier turn's id"],
)
async def test_calls_are_put_together_and_get_ids_of_their_own(tmp_path, models, deltas):
    models.replies.append(Streams(deltas))
    earlier = answered([llm.FunctionToolCall(call_id="old", name="a", arguments='{"cut')])
    async with chat_model(keys_of(tmp_path), models.choice()) as asked:
        calls = (await asked.deltas("Go.", *earlier))[-1].calls

    assert [(call.name, json.loads(call.arguments)) for call in calls] == [("a", {"x": 1}), ("b", {})]
    assert len({"", "old", *(call.call_id for call in calls)}) == 4


async def test_reasoning_before_a_lone_tag_is_never_passed_on_to_be_spoken(tmp_path, models):
    models.replies.extend([Streams(["They want", " the code.", "</think>", "No."])] * 2)
    for _ in range(2):
        async with chat_model(keys_of(tmp_path), models.choice()) as asked:
            assert await asked.text(spoken=True) == "No."


async def test_a_servers_own_fields_are_sent_as_they_are_given(tmp_path, models):
    choice = models.choice(
        options={"extra_body": {"seed": 7}, "top_p": 0.5, "extra_headers": {"Authorization": "Bearer own"}}
    )
    async with chat_model(keys_of(tmp_path), choice) as asked:
        await asked.text()

    assert (models.chats[0]["seed"], models.chats[0]["top_p"], "own" in models.keys) == (7, 0.5, True)
