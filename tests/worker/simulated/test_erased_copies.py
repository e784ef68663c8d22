"""Erasing a call while the owner is still talking, and erasing what a call out was told."""

import asyncio
import json

import pytest

from knowledge import accounts, agents, calls
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.model_choices import Stage
from tests.rig.fixtures import owner_of
from tests.rig.models import Calls
from tests.rig.owner import Owner
from tests.rig.past import rang
from tests.rig.phone import ANN, phone_of
from tests.rig.realtime import ScriptedRealtime
from tests.rig.runs import Work
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.conversation.context_window import Window
from voice_agent.models.chat_model import ChatModel


async def left_a_message(owner):
    async with owner.scope() as scope:
        await rang(scope, owner.agent, ANN, ConfirmedMessage(text="It is about my quokka."), consent=False)


async def erase(someone):
    async with someone.scope() as scope:
        await calls.erase(scope, number=ANN)


async def rows_with_marker(database):
    return [row for row in (await everything_stored(database)).splitlines() if "quokka" in row.lower()]


async def test_a_live_conversation_no_longer_shows_its_model_an_erased_call_and_goes_on(owner):
    await left_a_message(owner)
    await owner.arrive()
    await owner.say("I like the opera.", "Good.")
    await owner.say("Any messages?", Calls("read_messages"), "One, about a quokka.")
    assert "quokka" in json.dumps(owner.models.chats[-1])

    await erase(owner)
    await owner.say("What time is it?", "Noon.")
    stored = await owner.hang_up()

    shown = json.dumps(owner.models.chats[-1])
    assert [words in shown for words in ("quokka", "the opera", "What time is it?")] == [False, True, True]
    assert [turn.text for turn in stored.turns[-4:]] == [
        "Any messages?",
        "[erased]",
        "What time is it?",
        "Noon.",
    ]
    assert await rows_with_marker(owner.database) == []


async def test_a_rolling_summary_that_has_an_erased_call_is_dropped(owner, monkeypatch):
    async def summarise(self, messages, most):
        return "Summed up: a quokka." if "quokka" in str(messages) else "Summed up: nothing."

    monkeypatch.setattr(ChatModel, "text", summarise)
    monkeypatch.setattr("voice_agent.conversation.agent.Window", lambda _, **more: Window(700, **more))
    await left_a_message(owner)
    await owner.arrive()
    await owner.say("Any messages?", Calls("read_messages"), "One, about a quokka.")

    async def talk_on():
        for _ in range(7):
            await owner.type("Tell me of the opera. " * 8, "It is sung.")
        return json.dumps(owner.models.chats[-1])

    assert "Summed up: a quokka." in await talk_on()
    await erase(owner)
    before = len(owner.models.chats)
    assert "Summed up: nothing." in await talk_on()
    assert "quokka" not in json.dumps(owner.models.chats[before:])


async def test_a_realtime_model_is_told_to_drop_an_erased_call(simulation):
    async with ScriptedRealtime() as model, owner_of(simulation.home, model) as owner:
        async with owner.scope() as scope:
            await agents.choose_model(scope, owner.agent, Stage.REALTIME, model.choice())
        await left_a_message(owner)
        model.replies.append("Hello there.")
        await owner.arrive()
        await owner.say("Any messages?", Calls("read_messages"), "One, about a quokka.")

        await erase(owner)
        await owner.say("What time is it?", "Noon.")
        stored = await owner.hang_up()
        left = await rows_with_marker(owner.database)

    [result] = [one["item"]["id"] for one in model.received if "quokka" in str(one.get("item"))]
    assert result in [one["item_id"] for one in model.received if one["type"] == "conversation.item.delete"]
    assert (stored.turns[-1].text, left) == ("Noon.", [])


@pytest.mark.slow
@pytest.mark.parametrize("withdrawn", [False, True])
async def test_a_call_outs_objective_and_facts_leave_its_prompt_and_the_request_for_it(simulation, withdrawn):
    async with phone_of(simulation.home, consent="ask") as phone:
        await phone.add_contact()
        await phone.tools.allow("place_call")
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)
        asked = {"to": "Ann", "objective": "Ask about the quokka.", "facts": ["The quokka bites."]}
        await owner.arrive()
        await owner.type("I like the opera.", "Good.")
        await owner.type("Ring Ann about the quokka.", Calls("place_call", asked))
        await owner.type("Yes.", "Dialling.")
        await phone.answer()
        await phone.say("Hello?")
        await phone.say("Sure.", "How is the quokka?")
        assert "quokka" in (await phone.latest()).policy_snapshots[0].prompt
        if withdrawn:
            await phone.press("*")
        call = (await phone.hang_up()).session_id
        await asyncio.sleep(5)
        await owner.hang_up()
        await owner.aclose()

        if not withdrawn:
            await erase(phone)

        assert await rows_with_marker(phone.database) == []
        stored = await phone.latest(call)
        assert (stored.call.brief.objective, stored.policy_snapshots[0].prompt) == ("[erased]", "[erased]")
        assert stored.consent.answer == "granted"
        assert [turn.text for turn in (await owner.stored()).turns[1:3]] == ["I like the opera.", "Good."]


@pytest.mark.slow
async def test_a_scheduled_calls_words_leave_its_run_and_the_request_for_it(simulation):
    async with phone_of(simulation.home) as phone:
        async with phone.scope() as scope:
            account = await accounts.current(scope)
        await accounts.change(phone.database, account, phone_number="+12025550177")
        await phone.tools.allow("schedule_call")
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)
        asked = {"to": ANN, "wording": "Your quokka is ready.", "at": "tomorrow at nine"}
        await owner.arrive()
        await owner.type("Tell her that her quokka is ready.", Calls("schedule_call", asked))
        await owner.type("Yes.", "Done.")
        await owner.hang_up()
        await owner.aclose()
        work = Work(phone.database, phone.settings, phone.agent)
        async with work.runner():
            async with phone.scope() as scope:
                await scope.connection.execute(
                    "UPDATE schedules SET next_at = now(), timing = jsonb_set(timing, '{at}', to_jsonb(now()))"
                )
            await phone.answer()
            await eventually(lambda: len(phone.heard) > 2)
            await phone.answered()
            await phone.say("Yes, thanks.", "Goodbye.")
            await work.over((await work.runs())[0])
        await phone.hang_up()

        await erase(phone)

        assert await rows_with_marker(phone.database) == []
