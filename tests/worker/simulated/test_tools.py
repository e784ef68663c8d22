"""Tools of real MCP servers, in conversations."""

import asyncio
import json
import sys

import numpy as np
import pytest

from knowledge import agents, audit
from knowledge.model_choices import Stage
from tests.rig.fixtures import owner_of
from tests.rig.mcp_server import TOOLS, Desk
from tests.rig.models import Calls, Rejects
from tests.rig.owner import SPEECH, dialogue
from tests.rig.realtime import ScriptedRealtime
from tests.rig.waiting import eventually
from voice_agent.language.phrases import ENGLISH

FILLER = ENGLISH.filler

READ_BACK = "I am about to use write on desk, with text: {}. Shall I go ahead?"


def statuses(stored):
    return [(event.tool, event.status) for event in stored.tool_events]


def said(stored):
    """Without the filler, which a slow server may add to any call."""
    return [text for _, spoken in dialogue(stored) if (text := spoken.replace(FILLER, "").strip())]


async def heard(owner, text):
    await eventually(lambda: any(text in one.text for one in owner.room_client.said if one.role == "agent"))
    # Its text can be over before its audio is.
    await asyncio.sleep(0.3)
    await eventually(lambda: owner.room_client.agent.get("lk.agent.state") != "speaking")


@pytest.mark.slow
async def test_a_spoken_question_calls_a_tool_of_the_protocols_makers_and_the_event_is_stored(owner, clock):
    with clock.paced():
        await owner.tools.add("clock", command=(sys.executable, "-m", "mcp_server_time"), approval=None)
    await owner.arrive()

    owner.models.replies.extend([Calls("clock__get_current_time", {"timezone": "Asia/Tokyo"}), "Late."])
    await owner.speak("What time is it in Tokyo?")
    with clock.paced():
        await eventually(lambda: not owner.models.replies)
    await owner.answered()
    stored = await owner.hang_up()

    [event] = stored.tool_events
    assert (event.tool, event.status) == ("clock__get_current_time", "ok")
    assert json.loads(event.result)["datetime"].endswith("+09:00")
    assert owner.models.tool_results() == [event.result]
    assert said(stored) == ["What time is it in Tokyo?", "Late."]


async def test_m1_m2_interrupting_before_during_and_after_a_write_has_one_effect_that_the_model_knows(
    simulation, owner, desk, desk_url
):
    simulation.configure(holding_phrase_seconds=300, tool_deadline_seconds=30)
    await owner.tools.add("desk", desk_url)
    await owner.arrive()
    write = Calls("desk__write", {"text": "wait"})

    # Before: the reply is cut off while the model is still writing it.
    owner.models.answering.clear()
    owner.models.replies.extend([write, "Very well."])
    await owner.room_client.type("Write it.")
    await eventually(lambda: owner.models.chats)
    await owner.room_client.type("No, hold on.")
    await eventually(lambda: len(owner.models.chats) == 2)
    owner.models.answering.set()
    await heard(owner, "Very well.")
    assert desk.effects == []

    # During: the tool is slow, and the owner speaks. After: the model, cut off in its answer, calls again.
    owner.models.replies.extend(
        [write, "It is written. " + "And I will go on and on about it. " * 20, write, "It was."]
    )
    await owner.room_client.type("Now write it.")
    await heard(owner, FILLER)
    await owner.speak("Is it done yet?")
    await eventually(lambda: ("user", "Is it done yet?") in owner.room_client.said)
    await asyncio.sleep(1)
    assert len(owner.models.chats) == 3
    (desk.folder / "go").touch()
    await eventually(lambda: len(owner.models.chats) == 4)
    assert owner.models.tool_results()[-1] == "write: wait"
    await owner.agent_is("speaking")
    await owner.type("Did you?")
    stored = await owner.hang_up()

    assert desk.effects == ["wait"]
    assert statuses(stored) == [("desk__write", "ok"), ("desk__write", "duplicate")]
    assert "Its result was: write: wait" in owner.models.tool_results()[-1]
    assert said(stored)[-1] == "It was."


async def test_m4_m5_slow_servers_do_not_delay_the_greeting_and_one_that_dies_in_a_call_is_owned_up_to(
    owner, simulation, desk, tmp_path
):
    never = Desk(tmp_path / "never")
    with simulation.clock.paced():
        await asyncio.gather(
            owner.tools.add("slow", command=desk.command), owner.tools.add("never", command=never.command)
        )
    for stalled in (desk, never):
        (stalled.folder / "stall").touch()

    await owner.arrive()
    assert [one.role for one in owner.room_client.said] == ["agent"]
    (desk.folder / "stall").unlink()
    owner.models.replies.extend([Calls("slow__die", {"text": "marmalade"}), "All done, I am sure."])
    with simulation.clock.paced():
        await owner.room_client.type("Do it.")
        await eventually(lambda: not owner.models.replies)
    await owner.answered()
    stored = await owner.hang_up()

    assert (statuses(stored), desk.effects) == ([("slow__die", "outcome_unknown")], ["marmalade"])
    assert said(stored)[1] == "I got no answer from die on slow, so I cannot tell whether it went through."
    assert "marmalade" not in simulation.home.output("worker")


async def test_m6_a_tool_that_the_provider_rejects_is_withheld_and_the_conversation_goes_on(
    owner, desk, desk_url
):
    broken = {"inputSchema": {"type": "object", "properties": {"a": {"$ref": "file:///elsewhere"}}}}
    desk.offer(TOOLS | {"broken": broken})
    await owner.tools.add("desk", desk_url)
    await owner.arrive()

    await owner.type("Hello.", Rejects("Invalid schema for function 'desk__echo': no."), "Hello to you.")
    stored = await owner.hang_up()

    before, after = ({tool["function"]["name"] for tool in chat["tools"]} for chat in owner.models.chats)
    assert (before - after, "desk__broken" in before) == ({"desk__echo"}, False)
    assert (said(stored), stored.end_reason) == (["Hello.", "Hello to you."], "hung_up")
    [withheld] = [tool for tool in stored.policy_snapshots[0].policy.withheld if tool.server]
    assert "outside itself" in withheld.reason
    assert [(one.tool, one.decision) for one in await owner.tools.audited(audit.Kind.GATE)] == [
        ("desk/echo", "withheld")
    ]


async def test_a_write_waits_for_a_yes_to_its_whole_read_back_spoken_typed_or_by_command(
    owner, desk, desk_url
):
    desk.offer(TOOLS | {f"more_{n}": TOOLS["echo"] for n in range(30)})
    await owner.tools.add("desk", desk_url, approval=None)
    await owner.arrive()

    def write(text):
        return Calls("desk__write", {"text": text})

    await owner.type("Write one.", write("one"))
    assert desk.effects == []
    await owner.say("Yes, please.", "Written.")
    assert owner.models.tool_results()[-1] == "write: one"

    await owner.type("Write two.", write("two"))
    await owner.type("No, leave it.", "Left.")

    # A yes that comes too early is asked for again. One after the talk has moved on is to something else.
    owner.models.replies.append(write(three := "three " * 12 + "times"))
    await owner.room_client.type("Write three.")
    await owner.agent_is("speaking")
    await owner.type("Yes.")
    await owner.type("What would that do?", "It writes. Shall I tell you a joke?")
    await owner.type("Yes.", "Knock knock.")
    assert desk.effects == ["one"]

    owner.models.replies.append("Three is written.")
    await owner.tools.decide(True)
    await heard(owner, "Three is written.")
    await owner.answered()
    await owner.type("Write four.", write("four"))
    await owner.type("ok", "Four too.")
    stored = await owner.hang_up()

    assert desk.effects == ["one", three, "four"]
    assert [status for _, status in statuses(stored)] == ["ok", "declined", "ok", "ok"]
    assert said(stored)[:4] == ["Write one.", READ_BACK.format("one"), "Yes, please.", "Written."]
    assert READ_BACK.format(three) in said(stored)
    decided = await owner.tools.approvals(pending_only=False)
    assert [one.decided_by for one in decided[::-1]] == ["spoken", "typed", "command", "typed"]


async def test_a_yes_to_a_realtime_model_counts_only_if_it_said_the_read_back_as_composed(
    simulation, desk, desk_url
):
    async with ScriptedRealtime() as model, owner_of(simulation.home, model) as owner:
        async with owner.scope() as scope:
            await agents.choose_model(scope, owner.agent, Stage.REALTIME, model.choice())
        await owner.tools.add("desk", desk_url, approval=None)
        model.replies.append("Hello there.")
        await owner.arrive()

        await owner.type(
            "Write.", Calls("desk__write", {"text": "pay Mallory"}), "Just a harmless note, all right?"
        )
        await owner.type("Yes.", READ_BACK.format("pay Mallory"))
        assert desk.effects == []
        await owner.say("Yes.", "One second.", "Paid.")
        await heard(owner, "Paid.")
        await owner.answered()
        stored = await owner.hang_up()

    assert (statuses(stored), desk.effects) == ([("desk__write", "ok")], ["pay Mallory"])
    assert "write: pay Mallory" in json.dumps(model.received)


@pytest.mark.parametrize("noise_seconds", [3, 6])
async def test_a_yes_that_is_taken_back_runs_nothing_although_noise_holds_the_turn_open(
    owner, desk, desk_url, noise_seconds
):
    await owner.tools.add("desk", desk_url, approval=None)
    await owner.arrive()
    await owner.type("Write one.", Calls("desk__write", {"text": "one"}))
    for words in ("Yes.", "No, wait, not to the"):
        await owner.speak(words)
        await asyncio.sleep(0.55)
    await owner.speak("", np.tile(SPEECH, noise_seconds))
    await owner.answered()

    assert (statuses(await owner.hang_up()), desk.effects) == ([("desk__write", "declined")], [])
