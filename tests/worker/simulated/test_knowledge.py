"""What an agent knows, in a spoken conversation."""

import re

import pytest

from knowledge import documents, memories
from tests.rig.models import Calls
from tests.rig.recall import recalled, talked
from voice_agent.language.phrases import ENGLISH


def latest_reminder(owner):
    last = owner.models.chats[-1]["messages"][-1]
    assert last["role"] == "user"
    return reminders_in(last)


def reminders_in(*messages):
    return "".join(re.findall(r"<context>.*?</context>", "".join(one["content"] for one in messages), re.S))


@pytest.mark.slow
async def test_k2_what_the_owner_has_remembered_corrected_and_forgotten_holds_at_once_and_afterwards(owner):
    old, new = "My address is 12 Oak Street.", "My address is 5 Elm Road."
    await owner.arrive()

    await owner.type("Remember that I live at 12 Oak Street.", Calls("remember", {"text": old}))
    await owner.say("Yes.", "Noted.")
    await owner.type("What is my address?", "It is 12 Oak Street.")
    assert old in latest_reminder(owner)
    await owner.type("Correct it to 5 Elm Road.", Calls("correct_memory", {"memory": "address", "text": new}))
    await owner.type("Yes.", "No more Oak Street, 12.")
    await owner.type("And my address now?", "Elm Road.")
    reminders = reminders_in(*owner.models.chats[-1]["messages"])
    await owner.type("Forget my address.", Calls("forget_memory", {"memory": new}))
    await owner.type("No.", "Kept.")
    stored = await owner.hang_up()

    assert ("Oak" in reminders, new in reminders) == (False, True)
    said = [turn.text.replace(ENGLISH.filler, "").strip() for turn in stored.turns]
    assert f"I remember this: {old} I will replace it with: {new} Shall I go ahead?" in said
    assert [event.status for event in stored.tool_events] == ["ok", "ok", "declined"]
    async with owner.scope() as scope:
        first, second = await memories.of_agent(scope, owner.agent.id)
    assert (first.status, first.evidence_turn_id, second.status) == (
        "superseded",
        stored.turns[1].id,
        "active",
    )
    later = await recalled(owner.database, owner.agent, "Is my address Oak Street or Elm Road?")
    assert {new, "Correct it to 5 Elm Road."} <= set(later)
    assert "Oak" not in " ".join(later)


async def test_t8_a_turn_costs_one_request_with_old_turns_dated_until_they_are_denied_and_the_soul_current(
    owner,
):
    await talked(owner.database, owner.agent, "a", "user: I chartered the boat Kestrel.")
    await owner.arrive()

    await owner.say("Which boat was it?", "The Kestrel.")
    first = latest_reminder(owner)
    await owner.say("And the weather?", "Fine.")
    async with owner.scope() as scope:
        await documents.save(
            scope, owner.agent, documents.Kind.SOUL, "Talk like a pirate.", based_on=0, limit=100
        )
    await owner.tools.deny("recall_conversations")
    await owner.type("Which boat, again?", "Arr.")
    await owner.hang_up()

    one, two, three = (chat["messages"] for chat in owner.models.chats)
    assert "Mon 4 March 2019, the owner: I chartered the boat Kestrel." in first
    assert two[: len(one)] == one
    assert ["pirate" in messages[0]["content"] for messages in (two, three)] == [False, True]
    assert latest_reminder(owner) == ""
