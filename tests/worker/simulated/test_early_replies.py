"""Replies that are begun before the turn is known to be over."""

import asyncio

import pytest

from tests.rig.models import Calls
from tests.rig.owner import SPEECH, dialogue
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.server import KEY
from tests.rig.waiting import eventually
from tests.worker.simulated.test_calls_outages import choose


@pytest.fixture
async def deepgram(owner):
    async with Deepgram() as deepgram:
        deepgram.endpointing_ms = 700
        await choose(owner, "deepgram", KEY, stt=deepgram.choice())
        yield deepgram


async def say(owner, deepgram, partial, final, *replies):
    await owner.arrive()
    deepgram.partials.append(partial)
    deepgram.transcripts.append(final)
    owner.models.replies.extend(replies)
    await owner.microphone.play(SPEECH)
    await eventually(lambda: not deepgram.transcripts)
    await asyncio.sleep(6)
    return await owner.hang_up()


def asked(owner):
    return [chat["messages"][-1]["content"] for chat in owner.models.chats]


async def test_the_reply_to_a_partial_is_kept_if_the_final_adds_only_punctuation(owner, deepgram):
    stored = await say(owner, deepgram, "well when is it", "Well, when is it?", "At noon.")

    assert asked(owner) == ["well when is it"]
    assert dialogue(stored) == [("user", "Well, when is it?"), ("agent", "At noon.")]


async def test_a_partial_that_was_wrong_is_not_answered_or_stored_and_calls_no_tool(owner, deepgram):
    stored = await say(owner, deepgram, "what time is it", "What dime is it?", Calls("get_time"), "A coin.")

    assert asked(owner) == ["what time is it", "What dime is it?"]
    assert dialogue(stored) == [("user", "What dime is it?"), ("agent", "A coin.")]
    assert stored.tool_events == []


async def test_the_request_for_a_partial_that_comes_to_nothing_is_given_up(owner, deepgram):
    owner.models.hanging.add("llm")

    await owner.arrive()
    deepgram.partials.append("what time is it")
    deepgram.transcripts.append("")

    await owner.microphone.play(SPEECH)
    await eventually(lambda: owner.models.hung)
    await asyncio.sleep(2)

    assert (owner.models.asked.count("llm"), owner.models.hung) == (1, 0)


async def test_without_the_speed_levers_a_partial_costs_no_request(owner, deepgram, simulation):
    simulation.configure(speed_levers="off")

    await say(owner, deepgram, "well when is it", "Well, when is it?")

    assert asked(owner) == ["Well, when is it?"]


async def test_no_tool_runs_for_the_first_half_of_a_request(owner, simulation):
    simulation.configure(pause_seconds=2)
    await owner.arrive()
    owner.models.replies.append(Calls("get_time"))
    await owner.speak("Tell me the time.")
    await asyncio.sleep(1.2)
    assert len(owner.models.chats) == 1
    await owner.say("In Tokyo.", Calls("get_time", {"time_zone": "Asia/Tokyo"}), "Late.")
    stored = await owner.hang_up()

    assert ["Tokyo" in event.arguments for event in stored.tool_events] == [True]
    assert dialogue(stored)[-1] == ("agent", "Late.")
