"""How long a reply waits for its memories."""

import asyncio
import contextlib

import pytest
from livekit.agents import llm

from tests.rig.recall import remember
from voice_agent.conversation import turn_context

QUESTION = "Who is my dentist?"


@contextlib.asynccontextmanager
async def search_held_up(database):
    async with database.operator() as scope:
        await scope.connection.execute("LOCK TABLE postings")
        yield


@pytest.mark.parametrize(
    ("turn", "ahead_seconds", "waits"),
    [("goes on", 600, True), ("goes on", 0, False), ("ends", 600, False), ("was typed", 600, False)],
)
async def test_a_late_search_is_waited_for_only_while_the_turn_is_not_over(
    tools, monkeypatch, turn, ahead_seconds, waits
):
    monkeypatch.setattr(turn_context, "_AHEAD_SECONDS", ahead_seconds)
    await remember(tools.database, tools.agent, "My dentist is Dr Patel.")
    message = llm.ChatMessage(
        role="user", content=[QUESTION], transcript_confidence=None if turn == "was typed" else 1
    )

    async with tools.gate(recall_deadline_ms=1), type(tools.database)(tools.database.url) as other:
        given = turn_context.TurnContext(tools.joined)
        async with search_held_up(other):
            given.hear(QUESTION, final=True)
            replying = asyncio.create_task(given.added_to(llm.ChatContext([message])))
            await asyncio.sleep(0.2)
            if turn == "ends":
                given.turn_ended()
            if not waits:
                await asyncio.wait_for(replying, 10)
        history, _ = await replying

    assert ("Dr Patel" in history.items[0].text_content) == waits
    assert [error.stage for error in tools.stored.errors].count("recall") == (0 if waits else 1)
