"""What follows a reply in the same turn."""

import asyncio
import contextlib
import json

import pytest
from livekit.agents import llm

from tests.conversation.test_turn_context import search_held_up
from tests.rig.models import Calls
from tests.rig.recall import remember
from voice_agent.conversation.checked_reply import NOTHING, PAUSE, CheckedReply
from voice_agent.conversation.claim_check import ClaimCheck
from voice_agent.conversation.text_model import TextModel
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.language.claims import Act
from voice_agent.language.corrections import CORRECTIONS

ASKED, PROMISE = "Remind me tomorrow at nine to call the bank.", "I will remind you."
SET = Calls("set_reminder", {"text": "Call the bank.", "at": "tomorrow at nine"})
CORRECTION = CORRECTIONS["English"][Act.REMIND]


async def chatted(work, *messages):
    chat = await work.chat()
    async with work.runner():
        for message in messages:
            await chat.say(message)
    stored = await work.stored(chat.id)
    return [turn.text for turn in stored.turns if turn.role == "agent"], [
        one.status for one in stored.tool_events
    ]


@contextlib.asynccontextmanager
async def replying(work, **settings):
    async with work.tools.gate(**settings):
        joined = work.tools.joined
        async with contextlib.aclosing(
            TextModel(joined.selection, joined.keys, joined.recorder, explained=True)
        ) as writer:
            reminders = TurnContext(joined)
            yield reminders, CheckedReply(joined, writer.model, ClaimCheck(joined), reminders)


def history(*said):
    return llm.ChatContext([llm.ChatMessage(role="system", content=["The prompt."]), *said])


def user(text):
    return llm.ChatMessage(role="user", content=[text])


async def test_a_model_that_only_promises_is_made_to_call_the_tool(work, models):
    models.replies.extend([PROMISE, SET, "At nine, then."])

    assert await chatted(work, ASKED) == ([PROMISE, "At nine, then."], ["ok"])


async def test_a_promise_that_is_not_kept_is_corrected_in_its_turn_and_its_language(work, models):
    german = "Ich erinnere Sie morgen."
    models.replies.extend([PROMISE, NOTHING, german, NOTHING])

    said, _ = await chatted(work, ASKED, "Erinnere mich morgen an die Bank.")

    assert said == [f"{PROMISE} {CORRECTION}", f"{german} {CORRECTIONS['German'][Act.REMIND]}"]


async def test_a_success_that_is_reported_of_a_failed_tool_is_corrected_without_another_try(work, models):
    models.replies.extend([Calls("set_reminder", {"text": "Bank.", "at": "some time"}), PROMISE])

    assert await chatted(work, ASKED) == ([f"{PROMISE} {CORRECTION}"], ["invalid"])
    assert len(models.chats) == 2


async def test_a_true_report_of_an_earlier_turn_stands_and_costs_one_request(work, models):
    models.replies.extend([SET, "Anything else?", PROMISE, PROMISE])

    said, _ = await chatted(work, ASKED, "No, thanks.", "Did you set it?")

    assert (said[1:], len(models.chats)) == ([PROMISE, PROMISE], 4)


async def test_a_proposal_becomes_a_promise_with_the_owners_yes(work, models):
    models.replies.extend([proposal := "I will remind you at nine. Is that right?", "Great.", NOTHING])

    assert (await chatted(work, ASKED, "Yes."))[0] == [proposal, f"Great. {CORRECTION}"]


async def test_a_promise_that_was_interrupted_is_corrected_before_the_next_reply(work, models):
    cut_short = llm.ChatMessage(role="assistant", content=[PROMISE], interrupted=True)
    models.replies.append("Goodbye.")

    async with replying(work) as (_, checked):
        deltas = [delta async for delta in checked.stream(history(user(ASKED), cut_short, user("Bye.")))]

    assert "".join(delta.text for delta in deltas) == f"{CORRECTION} Goodbye."


@pytest.mark.parametrize(("second", "added"), [("It is Dr Patel.", " It is Dr Patel."), (NOTHING, "")])
async def test_a_memory_that_is_found_late_corrects_the_answer_and_stays_with_its_turn(
    work, models, monkeypatch, second, added
):
    monkeypatch.setattr("voice_agent.conversation.turn_context._LATE_SECONDS", 600)
    await remember(work.database, work.agent, "My dentist is Dr Patel.")
    models.replies.append("I do not know.")
    models.late_replies.append(second)
    asked, first = history(user("Who is my dentist?")), ""

    async with (
        replying(work, recall_deadline_ms=1) as (reminders, checked),
        type(work.database)(work.database.url) as other,
    ):
        async with search_held_up(other):
            deltas = checked.stream((await reminders.added_to(asked))[0])
            while (delta := await asyncio.wait_for(anext(deltas), 60)) is not PAUSE:
                first += delta.text
        rest = "".join([delta.text async for delta in deltas])
        later, recalled = await reminders.added_to(asked)

    assert (first, rest) == ("I do not know.", added)
    assert ["Patel" in json.dumps(chats) for chats in (models.chats, models.late_chats)] == [False, True]
    assert ("Patel" in later.items[1].text_content, len(recalled)) == (True, 1)
