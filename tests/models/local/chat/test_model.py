import json

import openai
import pytest

from voice_agent.models.local.catalog import DEFAULTS

OPENING = [
    {
        "role": "system",
        "content": "You are Assistant, a voice assistant, talking with your owner. Your replies are spoken "
        "aloud: answer in one or two short, plain sentences.",
    },
    {"role": "assistant", "content": "Hello, this is Assistant. How can I help?"},
]


def tool(name, description, *, required=(), optional=()):
    properties = {parameter: {"type": "string"} for parameter in (*required, *optional)}
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


TOOLS = [
    tool("get_time", "Tell the current date and time.", optional=["time_zone"]),
    tool("search_memories", "Search what the owner asked you to remember.", required=["query"]),
    tool("end_conversation", "Hang up, when the owner says goodbye or asks to end the conversation."),
]


def user(text):
    return {"role": "user", "content": text}


async def ask(client, *messages, **options):
    return await client.chat.completions.create(
        model=DEFAULTS["llm"], messages=[*OPENING, *messages], tools=TOOLS, temperature=0, **options
    )


def call_in(completion):
    (call,) = completion.choices[0].message.tool_calls
    assert completion.choices[0].finish_reason == "tool_calls"
    return call.function.name, json.loads(call.function.arguments)


async def test_after_a_warm_up_a_memory_is_answered_from_with_the_opening_cached(client):
    warm_up = await ask(client, max_completion_tokens=1)
    assert warm_up.usage.completion_tokens == 1
    memory = {
        "role": "system",
        "content": "Memories that may help, in the owner's own words:\n- My dentist is Dr Patel.",
    }
    stream = await ask(
        client, memory, user("Who is my dentist?"), stream=True, stream_options={"include_usage": True}
    )
    *chunks, last = [chunk async for chunk in stream]
    assert "Patel" in "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert last.usage.prompt_tokens_details.cached_tokens >= warm_up.usage.prompt_tokens - 5


async def test_the_time_is_asked_of_the_tool_and_answered_from_its_result(client):
    question = user("What time is it?")
    first = await ask(client, question)
    assert call_in(first) == ("get_time", {})
    called = first.choices[0].message
    result = {"role": "tool", "tool_call_id": called.tool_calls[0].id, "content": "11:25"}
    assert "11:25" in (await ask(client, question, called, result)).choices[0].message.content


async def test_an_argument_is_taken_from_what_was_said(client):
    assert call_in(await ask(client, user("What time is it in Tokyo?"))) == (
        "get_time",
        {"time_zone": "Asia/Tokyo"},
    )


async def test_goodbye_ends_the_conversation(client):
    assert call_in(await ask(client, user("Goodbye"))) == ("end_conversation", {})


@pytest.mark.parametrize("said", ["Thanks a lot.", "has never been surpassed."])
async def test_small_talk_calls_no_tool(client, said):
    assert not (await ask(client, user(said), max_tokens=2)).choices[0].message.tool_calls


async def test_tool_choice_none_forbids_a_call(client):
    assert (
        not (await ask(client, user("Goodbye"), tool_choice="none", max_tokens=2))
        .choices[0]
        .message.tool_calls
    )


async def test_a_named_tool_is_called_whatever_was_said(client):
    choice = {"type": "function", "function": {"name": "end_conversation"}}
    assert call_in(await ask(client, user("Hello."), tool_choice=choice)) == ("end_conversation", {})


async def test_a_message_longer_than_the_context_is_refused(client):
    with pytest.raises(openai.BadRequestError, match="more than the local model can read"):
        await ask(client, user("word " * 5000), stream=True)
