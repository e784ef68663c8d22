"""What the agent saved of a call is erased with it, and the owner's other records are not."""

import json
from datetime import UTC, datetime

import pytest

from knowledge import documents, memories, plans, schedules
from knowledge.authors import agent_in
from knowledge.journal.entries import ToolEvent
from policy.timing import Timing
from tests.knowledge.test_readings import Past, read_out

COPY, OTHER = "Ask Zebulon about the quokka.", "Zebulon is allergic to penicillin."
CUT = "Ask Zebulon about the [erased]."


async def save(past, session, text, recorded=True):
    """As the agent's tools do, in each place."""
    arguments = json.dumps({"text": text}) if recorded else None
    await past.write(session, ToolEvent(tool="remember", status="ok", reason="", arguments=arguments))
    async with past.scope() as scope:
        await memories.add(scope, past.agent, text)
        await plans.add(scope, past.agent.id, f"Tidy room {len(text)}.", steps=[text])
        for is_reminder in (True, False):
            draft = schedules.Draft(brief=text, timing=Timing("UTC", cron="0 9 * * *"), reminder=is_reminder)
            await schedules.add(scope, past.agent.id, draft, datetime.now(UTC))
        note = await documents.current(scope, past.agent, documents.Kind.NOTE)
        await documents.save(
            scope,
            past.agent,
            documents.Kind.NOTE,
            f"{note.text}\n{text}",
            based_on=None,
            limit=1000,
            author=agent_in(session),
            reason=text,
        )


async def saved(past):
    async with past.scope() as scope:
        statements = (
            "SELECT text FROM memories WHERE status = 'active'",
            "SELECT steps -> 0 ->> 'text' FROM plans",
            "SELECT brief FROM schedules WHERE reminder AND next_at IS NOT NULL",
            "SELECT brief FROM schedules WHERE NOT reminder AND next_at IS NOT NULL",
        )
        found = [sorted(row[0] for row in await scope.connection.fetch(one)) for one in statements]
        note = await documents.current(scope, past.agent, documents.Kind.NOTE)
    return [*found, note.text.strip().splitlines()[-2:]]


@pytest.mark.parametrize("recorded", [True, False])
async def test_a_saved_copy_loses_the_calls_words_and_another_fact_about_the_caller_stays(
    database, agent, recorded
):
    past = Past(database, agent)
    call = await past.rang()
    session = await past.talked(*read_out(call))
    for text in (COPY, OTHER):
        await save(past, session, text, recorded)

    await past.erase(call)

    assert await saved(past) == [[OTHER], [CUT, OTHER], [CUT, OTHER], [OTHER], [CUT, OTHER]]
    assert not await past.holds("quokka")


async def test_what_the_owner_wrote_themselves_stays(database, agent):
    past = Past(database, agent)
    call = await past.rang()
    await past.talked(*read_out(call))
    async with past.scope() as scope:
        await memories.add(scope, agent, COPY)

    await past.erase(call)

    assert (await saved(past))[0] == [COPY]


async def test_retention_takes_nothing_that_the_owner_asked_to_keep(database, agent):
    past = Past(database, agent)
    call = await past.rang()
    await save(past, await past.talked(*read_out(call)), COPY)

    async with past.scope() as scope:
        await scope.connection.execute("UPDATE calls SET retention_days = 1")
        await scope.connection.execute("UPDATE sessions SET ended_at = now() - interval '2 days'")
        await scope.run("calls.expire")
        assert await scope.connection.fetchval("SELECT consent_status FROM calls") == "erased"

    assert (await saved(past))[:4] == [[COPY]] * 4
