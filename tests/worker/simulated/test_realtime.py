import asyncio
import json

from knowledge import agents, documents, memories, notices, schedules
from knowledge.model_choices import Stage
from tests.rig.fixtures import owner_of
from tests.rig.models import Calls, sounding_seconds
from tests.rig.realtime import ScriptedRealtime


async def test_a_realtime_model_greets_hears_reads_and_reaches_memories_through_the_gate(simulation):
    async with ScriptedRealtime() as model, owner_of(simulation.home, model) as owner:
        async with owner.scope() as scope:
            await agents.choose_model(scope, owner.agent, Stage.REALTIME, model.choice(voice="cedar"))
            await memories.add(scope, owner.agent, "My dentist is Dr Patel.")
        model.replies.append("Hello there.")

        await owner.arrive()
        await owner.say("Who is my dentist?", Calls("search_memories", {"query": "dentist"}), "Dr Patel is.")
        async with owner.scope() as scope:
            await documents.save(
                scope, owner.agent, documents.Kind.SOUL, "Be a pirate.", based_on=0, limit=100
            )
        await owner.type("Thanks.", "You are welcome.")
        stored = await owner.hang_up()

    assert [(turn.role, turn.text, turn.typed) for turn in stored.turns] == [
        ("agent", "Hello there.", False),
        ("user", "Who is my dentist?", False),
        ("agent", "Dr Patel is.", False),
        ("user", "Thanks.", True),
        ("agent", "You are welcome.", False),
    ]
    assert [(event.tool, event.status) for event in stored.tool_events] == [("search_memories", "ok")]
    sent = json.dumps(model.received)
    assert all(
        part in sent for part in ("My dentist is Dr Patel.", "Call search_memories", "cedar", "Be a pirate.")
    )
    assert sum(used.input_tokens for used in stored.usage) == 200
    assert sounding_seconds(owner.room_client.heard) > 0.8
    assert model.chats == model.spoken == []


async def test_a_typed_message_is_answered_before_a_reminder_that_was_waiting(simulation):
    async with ScriptedRealtime() as model, owner_of(simulation.home, model) as owner:
        async with owner.scope() as scope:
            await agents.choose_model(scope, owner.agent, Stage.REALTIME, model.choice())
        model.replies.extend(["Hello there.", "On and on. " * 30, "First.", "Second."])
        await owner.arrive()
        await owner.room_client.type("Talk.")
        await owner.agent_is("speaking")
        async with owner.scope() as scope:
            await notices.post(scope, schedules.REMINDER, "key", "Water the ferns.")
        await asyncio.sleep(3)
        await owner.type("Stop. What day is it?")
        await owner.hang_up()

    asked = [str(event) for event in model.received if event["type"] == "response.create"]
    assert ["ferns" in one for one in asked[-2:]] == [False, True]
