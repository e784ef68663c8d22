"""Through a real room, with the real local models."""

import pytest

from knowledge import memories
from knowledge.model_choices import ModelChoice, Stage
from tests.rig.fixtures import owner_of
from tests.rig.owner import dialogue
from voice_agent.client import steps
from voice_agent.conversation.prefill import read_ahead
from voice_agent.models import endpoints
from voice_agent.models.keys import Keys
from voice_agent.models.selection import completed


@pytest.mark.timeout(900)
async def test_a_spoken_question_is_answered_from_a_memory_with_no_key(site, local_models):
    voice = completed(Stage.TTS, ModelChoice(provider="local"))
    # The voice says it a little differently each time, and a lone "dentist" is sometimes misheard.
    question = await steps.synthesised(
        "I need my dentist, so who is my dentist?", voice, Keys(site.home.settings, {})
    )
    async with owner_of(site.home, None) as owner:
        owner.patience = 300
        async with owner.scope() as scope:
            await memories.add(scope, owner.agent, "My dentist is Dr Patel.")

        await owner.arrive()
        await owner.microphone.play(question.samples)
        await owner.answered()
        stored = await owner.hang_up()

    (_, asked), (_, answer) = dialogue(stored)
    assert "dentist" in asked
    assert "Patel" in answer
    assert {used.provider for used in stored.usage} == {"local"}


@pytest.mark.timeout(900)
async def test_what_is_read_ahead_is_what_a_session_then_has(site, local_models, monkeypatch):
    read, have_read = [], endpoints.have_read

    async def noting(client, choice, prompt, greeting, tools):
        read.append((prompt, {tool["name"] for tool in tools}))
        await have_read(client, choice, prompt, greeting, tools)

    monkeypatch.setattr(endpoints, "have_read", noting)
    async with owner_of(site.home, None) as owner:
        owner.patience = 300
        await read_ahead(owner.database, site.home.settings, owner.agent)
        await owner.arrive()
        [snapshot] = (await owner.hang_up()).policy_snapshots

    [(prompt, tools)] = read
    assert snapshot.prompt.startswith(prompt)
    assert tools == {tool.name for tool in snapshot.policy.tools} - {"set_reminder"}
    assert list((local_models.cache / "prompts").glob("*.prompt"))
