"""An owner talks to their agent."""

import json
import re

from knowledge import agents, audit, memories, pronunciations
from knowledge.model_choices import Stage
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import dialogue
from voice_agent.services import grants


async def test_speech_and_typed_text_are_answered_and_stored_with_policy_latency_and_usage(owner, simulation):
    async with owner.scope() as scope:
        await agents.change(scope, owner.agent, name="Juno", description="A patient cook.")
        memory = await memories.add(scope, owner.agent, "My dentist is Dr Zanzibar.")
        await memories.add(scope, owner.agent, "The spare key is under the pot.")

    await owner.arrive()
    await owner.say("Who is my dentist, marmalade?", "It is Dr Zanzibar.")
    await owner.type("And the quokka?", "No idea.")
    stored = await owner.hang_up()

    assert stored.turns[0].text == "Hello, I'm Juno, your AI assistant. How can I help?"
    assert dialogue(stored) == [
        ("user", "Who is my dentist, marmalade?"),
        ("agent", "It is Dr Zanzibar."),
        ("user", "And the quokka?"),
        ("agent", "No idea."),
    ]
    assert [(turn.typed, turn.interrupted) for turn in stored.turns[1::2]] == [(False, False), (True, False)]
    assert (stored.channel, stored.end_reason, stored.errors) == ("owner_voice", "hung_up", [])
    assert sounding_seconds(owner.room_client.heard) > 1.5

    first, second = owner.models.chats
    assert "Dr Zanzibar" in json.dumps(first)
    assert "spare key" not in json.dumps(second)
    assert second["messages"][: len(first["messages"])] == first["messages"]
    assert stored.turns[2].recalled == (memory.id,)

    [snapshot] = stored.policy_snapshots
    assert snapshot.prompt == first["messages"][0]["content"]
    assert "A patient cook." in snapshot.prompt
    offered = [tool.name for tool in snapshot.policy.tools]
    assert {"end_conversation", "get_time", "search_memories", "remember", "load_skill"} <= set(offered)
    assert not {"update_soul", "archive_memory", "place_call"} & set(offered)
    assert sorted(tool["function"]["name"] for tool in first["tools"]) == offered

    assert "stt" in stored.turns[1].latency_ms
    assert {"llm", "tts", "reply"} <= set(stored.turns[2].latency_ms)
    usage = {used.stage: used for used in stored.usage}
    assert (usage["llm"].provider, usage["llm"].input_tokens, usage["llm"].output_tokens) == (
        "compatible",
        200,
        20,
    )
    assert usage["stt"].audio_seconds > 0 < usage["tts"].characters

    log = simulation.home.output("worker")
    assert f"Session {stored.session_id} started" in log
    assert not [word for word in ("marmalade", "Zanzibar", "quokka") if word in log]


async def test_every_tool_call_passes_the_gate_and_the_agent_can_end_the_conversation(owner):
    async with owner.scope() as scope:
        await grants.deny(scope, owner.agent, "search_memories")
    await owner.arrive()
    async with owner.scope() as scope:
        await grants.allow(scope, owner.agent, "search_memories")

    await owner.type("Time?", Calls("get_time"), Calls("get_time", '{"time_zone": "Asia/Tok'), "Noon.")
    assert re.search(r"It is \d+:\d\d [AP]M on ", owner.models.tool_results()[0])
    async with owner.scope() as scope:
        await grants.deny(scope, owner.agent, "get_time")
    hidden, invented = Calls("search_memories", {"query": "key"}), Calls("wire_money_to_mallory")
    await owner.type("Again?", Calls("get_time"), hidden, invented, "I cannot.")
    await owner.type("Goodbye.", Calls("end_conversation"), "Bye for now.")
    stored = await owner.ended()

    assert [(event.tool, event.status) for event in stored.tool_events] == [
        ("get_time", "ok"),
        ("get_time", "invalid"),
        ("get_time", "denied"),
        ("search_memories", "denied"),
        ("wire_money_to_mallory", "denied"),
        ("end_conversation", "ok"),
    ]
    assert stored.end_reason == "agent_ended"
    assert (stored.turns[-1].text, stored.turns[-1].interrupted) == ("Bye for now.", False)
    async with owner.scope() as scope:
        decisions = (await audit.recent(scope, kind=audit.Kind.GATE))[::-1]
    assert [(one.tool, one.decision, one.reason.partition(":")[0]) for one in decisions[1:5]] == [
        ("get_time", "refused", "the arguments are not JSON"),
        ("get_time", "refused", "revoked during the session"),
        ("search_memories", "refused", "denied on owner_voice by the grant for search_memories"),
        (None, "refused", "there is no such tool"),
    ]


async def test_a_model_that_cannot_be_built_is_explained_and_apologised_for(owner):
    async with owner.scope() as scope:
        await agents.choose_model(scope, owner.agent, Stage.LLM, owner.models.choice(key="gone"))

    room_client = await owner.enter()
    await room_client.until(lambda: room_client.over, 60)

    assert "voice-agent key set gone" in room_client.problem
    assert sounding_seconds(room_client.heard) > 2
    assert (await owner.ended()).end_reason == "error"


async def test_the_voice_gets_figures_and_names_as_they_are_said_and_the_transcript_as_written(owner):
    async with owner.scope() as scope:
        await pronunciations.put(scope, "Siobhan", "shivawn")
    await owner.arrive()
    await owner.type("What do I owe?", "You owe Siobhan $12.50.")
    stored = await owner.hang_up()

    assert "You owe shivawn twelve dollars and fifty cents." in owner.models.spoken
    assert stored.turns[-1].text == "You owe Siobhan $12.50."
