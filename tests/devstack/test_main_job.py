"""The main job, with no key: `dev` in an empty home holds a conversation in a real room, on the default models.

What the models make of the words is measured in benchmarks/, not here.
"""

import signal

import pytest

from knowledge import accounts, agents
from knowledge.database import Database
from tests.rig.waiting import eventually
from tests.rig.words import mostly_heard
from voice_agent.conversation.prefill import read_ahead
from voice_agent.devstack import postgres
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.local import catalog

QUESTION = "Who is the dentist that looks after my teeth?"


async def what_dev_reads_ahead(settings, monkeypatch):
    read = []

    async def noted(model, prompt, greeting, tools):
        read.append((prompt, {tool["name"] for tool in tools}))

    monkeypatch.setattr(ChatModel, "warm", noted)
    async with Database(await postgres.database_url(settings)) as database:
        [account] = await accounts.every(database)
        async with database.account(account.id) as scope:
            agent = await agents.find(scope)
        await read_ahead(database, settings, agent)
    return read


@pytest.mark.local_models
@pytest.mark.timeout(900)
async def test_a_tool_is_called_and_a_spoken_question_is_answered_with_a_memory(empty_home, monkeypatch):
    home = empty_home
    # A busy machine is not to decide whether recall is in time.
    home.variables["VOICE_AGENT_LOCAL_RECALL_DEADLINE_MS"] = "10000"
    dev = home.start("dev")
    try:
        await eventually(lambda: "Ready." in home.output("dev") or dev.poll() is not None, 300)
        assert "Ready." in home.output("dev")
        memory = await home.json("memory", "add", "My dentist, who looks after my teeth, is Dr Patel.")
        # Typed, the request reaches the model letter for letter, and its choice of a tool has no chance in it.
        talked = await home.json("talk", "--type", "Get the time for me.", "--say", QUESTION, seconds=600)
        [(prompt, tools)] = await what_dev_reads_ahead(home.settings, monkeypatch)
    finally:
        dev.send_signal(signal.SIGINT)
        await eventually(lambda: dev.poll() is not None)

    assert ("get_time", "ok") in [(event["tool"], event["status"]) for event in talked["tool_events"]], talked
    _, *heard = [turn["text"] for turn in talked["turns"] if turn["role"] == "user"]
    assert mostly_heard(QUESTION, " ".join(heard)), talked
    answer = talked["turns"][-1]
    assert (answer["role"], answer["recalled"]) == ("agent", [memory["id"]]), talked
    assert answer["text"]
    assert (talked["end_reason"], talked["errors"]) == ("hung_up", [])
    assert {used["stage"]: (used["provider"], used["model"]) for used in talked["usage"]} == {
        stage: ("local", catalog.DEFAULTS[stage]) for stage in ("stt", "llm", "tts")
    }

    [snapshot] = talked["policy_snapshots"]
    assert snapshot["prompt"].startswith(prompt)
    called_by_code = {"set_reminder", "find_contact", "get_briefing", "schedule_briefing"}
    assert tools == {tool["name"] for tool in snapshot["policy"]["tools"]} - called_by_code
