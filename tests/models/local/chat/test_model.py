"""On the small model, with fixed words and no temperature. benchmarks/tool_choice.py asks the default one."""

import json

import openai
import pytest

from tests.rig.real_servers import SMALL_LLM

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
        model=SMALL_LLM, messages=[*OPENING, *messages], tools=TOOLS, temperature=0, **options
    )


async def prefill(client, *messages):
    body = {"model": SMALL_LLM, "messages": [*OPENING, *messages], "tools": TOOLS}
    await client.post("/chat/prefill", body=body, cast_to=object)


def call_in(completion):
    (call,) = completion.choices[0].message.tool_calls
    assert completion.choices[0].finish_reason == "tool_calls"
    return call.function.name, json.loads(call.function.arguments)


async def test_after_a_prefill_a_memory_is_answered_from_with_the_opening_cached(client, local_models):
    await prefill(client)
    assert list((local_models.cache / "prompts").glob("*.prompt"))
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
    assert last.usage.prompt_tokens_details.cached_tokens > 50


async def test_of_a_turn_whose_beginning_was_read_ahead_only_the_rest_is_read(client):
    begun = "I have been wondering all morning how far it is from here to the"
    await prefill(client, user(begun))
    used = (await ask(client, user(f"{begun} sea."), max_tokens=1)).usage
    # Its last word and full stop, and what the template puts before a reply.
    assert used.prompt_tokens - used.prompt_tokens_details.cached_tokens == 8


async def test_a_tool_is_called_and_its_result_answered_from(client):
    question = user("Get time.")
    first = await ask(client, question)
    assert call_in(first) == ("get_time", {})
    called = first.choices[0].message
    result = {"role": "tool", "tool_call_id": called.tool_calls[0].id, "content": "11:25"}
    answer = await ask(client, question, called, result, max_tokens=24)
    assert "11:25" in answer.choices[0].message.content


async def test_an_argument_is_taken_from_what_was_said(client):
    name, arguments = call_in(await ask(client, user("Search memories for my dentist.")))
    assert name == "search_memories"
    assert "dentist" in arguments["query"]


async def test_a_required_call_is_chosen_among_the_tools_and_gets_its_optional_argument(client):
    asked = await ask(client, user("Get time in Tokyo."), tool_choice="required")
    assert call_in(asked) == ("get_time", {"time_zone": "Asia/Tokyo"})


# The model takes the first for no tool, and gives get_time less than an even chance for the second.
@pytest.mark.parametrize("said", ["Thanks a lot.", "Get time in Tokyo."])
async def test_small_talk_and_a_doubtful_request_call_no_tool(client, said):
    assert not (await ask(client, user(said), max_tokens=2)).choices[0].message.tool_calls


async def test_tool_choice_none_forbids_a_call(client):
    answer = await ask(client, user("Get time."), tool_choice="none", max_tokens=2)
    assert not answer.choices[0].message.tool_calls


async def test_a_named_tool_is_called_whatever_was_said(client):
    choice = {"type": "function", "function": {"name": "end_conversation"}}
    assert call_in(await ask(client, user("Hello."), tool_choice=choice)) == ("end_conversation", {})


async def test_a_message_longer_than_the_context_is_refused(client):
    with pytest.raises(openai.BadRequestError, match="more than the local model can read"):
        await ask(client, user("word " * 5000), stream=True)
