import json
import re
from types import SimpleNamespace

import pytest
from livekit.agents import llm

from voice_agent.conversation import trial_answers
from voice_agent.tools.builtin.basics import TOOLS

GREETING = llm.ChatMessage(role="assistant", content=["Hello."])


def step(said, *after, before=GREETING, offered=True, on_the_phone=False):
    joined = SimpleNamespace(with_a_caller=on_the_phone, gate=SimpleNamespace(offers=lambda name: offered))
    return trial_answers.step(joined, [before, llm.ChatMessage(role="user", content=[said]), *after])


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("What time is it?", r"It is \d+:\d\d [AP]M\."),
        ("What time is it in Tokyo?", r"It is \d+:\d\d [AP]M, Tokyo time\."),
        ("What day is it?", r"It is \w+day \d+ \w+ \d{4}\."),
        ("Goodbye.", r"Goodbye\."),
    ],
)
async def test_code_calls_the_tool_and_says_what_was_asked_for(said, answer):
    [call] = step(said).calls
    [tool] = [one.tool for one in TOOLS if one.tool.name == call.name]
    caller = SimpleNamespace(account=SimpleNamespace(time_zone="UTC"), end_conversation=lambda: None)
    output = await tool.run(caller, json.loads(call.arguments))
    result = llm.FunctionCallOutput(call_id=call.call_id, name=call.name, output=output, is_error=False)
    assert re.fullmatch(answer, step(said, result).text)
    assert step(said, result.model_copy(update={"is_error": True})) is None


def test_a_reply_is_repeated_unless_it_was_cut_off():
    assert step("Say that again.").text == "Hello."
    assert step("Say that again.", before=GREETING.model_copy(update={"interrupted": True})) is None


def test_the_model_answers_what_code_cannot():
    assert step("What time is it?", offered=False) is None
    assert step("What time is it in Narnia?") is None
    assert step("Thanks.", on_the_phone=True) is None
    assert step("Thanks.", before=llm.ChatMessage(role="user", content=["Who is my dentist?"])) is None
