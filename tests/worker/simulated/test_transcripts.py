"""What is stored when a conversation is cut, interrupted or starved."""

import asyncio
import json
from urllib.parse import urlsplit

import numpy as np
import pytest

from knowledge import agents, memories, secrets
from knowledge.model_choices import Stage
from tests.rig.models import Calls, ScriptedModels, sounding_seconds
from tests.rig.owner import SPEECH, dialogue
from tests.rig.waiting import eventually
from voice_agent.runtime import addresses
from voice_agent.worker import apology

WORD_SECONDS = 0.15


def long_reply(models, name, sentences=20):
    models.word_seconds = WORD_SECONDS
    return " ".join(f"Here {name} counts to {n}." for n in range(sentences))


async def heard_for(owner, seconds, since):
    await eventually(lambda: sounding_seconds(owner.room_client.heard) - since >= seconds)


def assert_holds_what_was_played(turn, reply, seconds):
    assert turn.interrupted
    assert reply.startswith(turn.text)
    # Within a sentence the position of a word is an estimate; the test's sentences have five.
    assert abs(len(turn.text.split()) - seconds / WORD_SECONDS) <= 6


async def test_t1_hanging_up_while_the_agent_speaks_stores_its_partial_turn_once(owner):
    await owner.arrive()
    before = sounding_seconds(owner.room_client.heard)
    owner.models.replies.append(reply := long_reply(owner.models, "one"))
    await owner.room_client.type("Count.")
    await heard_for(owner, 1.5, before)

    stored = await owner.hang_up()

    assert [turn.role for turn in stored.turns] == ["agent", "user", "agent"]
    assert_holds_what_was_played(stored.turns[2], reply, sounding_seconds(owner.room_client.heard) - before)


async def test_t1_hanging_up_in_mid_sentence_stores_the_owners_partial_turn_once(owner):
    await owner.arrive()
    speaking = asyncio.create_task(owner.speak("I was about to", np.tile(SPEECH, 30)))
    await eventually(lambda: owner.room_client.agent["voice_agent.busy"] == "true")
    # Four words from less sound than this would be taken for what a recogniser makes of noise.
    await asyncio.sleep(1)

    stored = await owner.hang_up()
    speaking.cancel()

    assert dialogue(stored) == [("user", "I was about to")]
    assert stored.turns[1].interrupted


@pytest.mark.slow
async def test_t3_three_interruptions_leave_one_row_a_reply_with_only_the_words_played(owner):
    replies = [long_reply(owner.models, name) for name in ("one", "two", "three")]
    await owner.arrive()
    owner.models.replies.extend([*replies, "Done."])
    marks = [sounding_seconds(owner.room_client.heard)]
    await owner.room_client.type("Count.")
    for number in range(3):
        await heard_for(owner, 1, marks[-1])
        # The transcript is withheld until the reply has fallen silent, so that each is measured alone.
        speaking = asyncio.create_task(owner.speak(f"Stop {number}.", np.tile(SPEECH, 2)))
        await owner.agent_is("listening")
        await asyncio.sleep(0.5)
        marks.append(sounding_seconds(owner.room_client.heard))
        await speaking
        await eventually(lambda: len(owner.models.chats) == number + 2)  # noqa: B023
    await owner.answered()
    stored = await owner.hang_up()

    assert [turn.role for turn in stored.turns] == ["agent", *["user", "agent"] * 4]
    assert [turn.text for turn in stored.turns[3::2]] == ["Stop 0.", "Stop 1.", "Stop 2."]
    for turn, reply, seconds in zip(stored.turns[2:8:2], replies, np.diff(marks), strict=True):
        assert_holds_what_was_played(turn, reply, seconds)
    told = [message["content"] for message in owner.models.chats[-1]["messages"]]
    assert all(turn.text in [text.strip() for text in told] for turn in stored.turns[2:8:2])


async def test_t4_a_cough_pauses_the_reply_which_resumes_and_is_stored_whole(owner):
    await owner.arrive()
    before = sounding_seconds(owner.room_client.heard)
    owner.models.replies.append(reply := long_reply(owner.models, "one", sentences=5))
    await owner.room_client.type("Count.")
    await owner.agent_is("speaking")

    coughing = asyncio.create_task(owner.speak(""))
    await owner.agent_is("listening")
    assert sounding_seconds(owner.room_client.heard) - before < 20 * WORD_SECONDS
    await coughing
    await owner.answered()
    stored = await owner.hang_up()

    assert dialogue(stored) == [("user", "Count."), ("agent", reply)]
    assert not stored.turns[2].interrupted
    assert abs((sounding_seconds(owner.room_client.heard) - before) / WORD_SECONDS - 25) <= 3


async def test_t5_text_that_postgres_rejects_is_stored_with_its_neighbours(owner):
    await owner.arrive()
    await owner.say("Nul \0 here.", Calls("get_time", {"time_zone": "A\0B"}), "Odd \0 reply.")
    await owner.type("Next.", "Fine.")
    stored = await owner.hang_up()

    assert [text for _, text in dialogue(stored)] == [
        "Nul \ufffd here.",
        "Odd \ufffd reply.",
        "Next.",
        "Fine.",
    ]
    assert [event.status for event in stored.tool_events] == ["failed"]
    assert stored.errors == []


async def test_t6_each_stages_fallback_takes_over_on_401_and_then_the_stored_apology(owner, simulation):
    async with ScriptedModels() as primary:
        primary.failing = {"stt": 401, "llm": 401, "tts": 401}
        async with owner.scope() as scope:
            await secrets.store(scope, addresses.vault(owner.settings), "first", "sk-very-secret")
            for stage in (Stage.STT, Stage.LLM, Stage.TTS):
                await agents.choose_model(scope, owner.agent, stage, primary.choice("first", key="first"))
                await agents.choose_model(scope, owner.agent, stage, owner.models.choice(), fallback=True)

        await owner.arrive()
        await owner.say("Are you there?", "I am here.")
        before = sounding_seconds(owner.room_client.heard)
        owner.models.failing = {"tts": 401}
        await owner.type("And now?", "Nobody hears this.")
        stored = await owner.ended()

    assert before > 1
    assert dialogue(stored) == [
        ("user", "Are you there?"),
        ("agent", "I am here."),
        ("user", "And now?"),
        ("agent", apology.TEXT),
    ]
    assert sounding_seconds(owner.room_client.heard) - before > 2
    assert stored.end_reason == "error"
    assert "answered 401" in owner.room_client.problem
    assert {error.stage for error in stored.errors if error.recovered} == {"stt", "llm", "tts"}
    assert primary.keys == {"sk-very-secret"}
    assert "sk-very-secret" not in owner.models.keys
    assert "very-secret" not in stored.model_dump_json() + simulation.home.output("worker")


async def test_t7_while_postgres_stalls_speech_goes_on_and_the_writes_land_later(owner, simulation):
    proxy = simulation.proxy()
    async with owner.scope() as scope:
        await memories.add(scope, owner.agent, "My dentist is Dr Patel.")
    await owner.arrive()

    with proxy.stalled(), simulation.clock.not_stopping_for(urlsplit(proxy.url).port):
        stall = asyncio.create_task(asyncio.sleep(5))
        await owner.say("Who is my dentist?", Calls("get_time"), "I cannot look.")
        assert ("agent", "I cannot look.") in owner.room_client.said
        assert dialogue(await owner.stored()) == []
        await stall
    await eventually(lambda: _has_turns(owner, 3))
    await owner.type("Who is my dentist now?", "Dr Patel.")
    stored = await owner.hang_up()

    assert ["Dr Patel" in json.dumps(chat) for chat in owner.models.chats] == [False, False, True]
    assert [role for role, _ in dialogue(stored)] == ["user", "agent", "user", "agent"]
    assert [event.status for event in stored.tool_events] == ["ok"]
    assert [error.stage for error in stored.errors] == ["recall"]


async def _has_turns(owner, count):
    return len((await owner.stored()).turns) == count
