"""The owner's numbers and PIN through a restore and an upgrade, and what follows calls that make no notice."""

import json

import pytest

from knowledge import accounts, jobs, notices, owner_phone
from knowledge.database import Database
from knowledge.fleet import events
from knowledge.journal import wrap_up
from knowledge.journal.call_entries import Progress
from knowledge.migrate import migrate, migrations
from tests.services.household import ANN, SPEECH, value
from tests.services.test_erasures import moved
from voice_agent.conversation import text_model
from voice_agent.runs import after_call
from voice_agent.runtime import webhooks

MINE = "+12025550177"


@pytest.mark.parametrize(("new_pin", "has_pin"), [("90817263", False), (None, False), ("unchanged", True)])
async def test_a_restore_brings_back_no_pin_or_number_that_was_revoked(
    household, elsewhere, new_pin, has_pin
):
    async with household.scope() as scope:
        await owner_phone.set_numbers(scope, [MINE, ANN])
        await owner_phone.set_pin(scope, "48151623")
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await owner_phone.set_numbers(scope, [MINE])
        if new_pin != "unchanged":
            await owner_phone.set_pin(scope, new_pin)

    await moved(household, path, elsewhere)

    async with elsewhere.database.account(household.agent.account_id) as scope:
        restored = await owner_phone.access(scope)
    assert (restored.numbers, restored.has_pin) == ([MINE], has_pin)


async def test_the_upgrade_carries_denials_and_approvals_to_the_phone_and_no_allowance(cluster):
    async with Database(await cluster.create("template0")) as database:
        await migrate(database, [one for one in migrations() if one.version <= 14])
        await accounts.add(database, "owner", "UTC")
        await value(
            database,
            "INSERT INTO grants (account_id, agent_id, channel, tool, effect, approval)"
            " SELECT account_id, id, 'owner_voice', given.* FROM agents, (VALUES ('remember', 'deny', NULL),"
            " ('read_messages', 'allow', true), ('bank/*', 'allow', true), ('schedule_task', 'allow', NULL)) AS given",
        )
        await migrate(database)

        listed = (
            "SELECT array_agg(tool || ' ' || effect ORDER BY tool) FROM grants WHERE channel = 'owner_phone'"
        )
        assert await value(database, listed) == ["get_briefing allow", "read_messages allow", "remember deny"]


@pytest.mark.parametrize(
    ("channel", "reason", "told"),
    [
        ("phone", "hung_up", True),
        ("owner_phone", "error", False),
        *(("phone", reason, False) for reason in ("silent_call", "sales_call", "withheld_number")),
    ],
)
async def test_a_screened_call_and_the_owners_own_get_no_notice_or_summary_and_the_owners_words_stay_private(
    household, monkeypatch, channel, reason, told
):
    await household.sql(
        "INSERT INTO agent_declarations (agent_id, manifest, roles, sources, problems)"
        """ VALUES ($1, '{}', '[{"events": ["call_ended"]}]', '{}', '{}')""",
        household.agent.id,
    )
    session_id = await household.called()
    async with household.scope() as scope:
        await Progress(problem="They hung up while waiting.", message_begun=True).write(scope, session_id)
    await household.sql(
        "UPDATE sessions SET channel = $2, end_reason = $3 WHERE id = $1", session_id, channel, reason
    )
    await wrap_up.settle_calls(household.database)
    posted = []

    async def ask(*_):
        return "A summary.", []

    async def post(url, keys, name, body, **_):
        posted.append(body.decode())

    monkeypatch.setattr(text_model, "ask", ask)
    monkeypatch.setattr(webhooks, "post", post)
    ids = {"account_id": household.agent.account_id, "agent_id": household.agent.id, "session_id": session_id}
    for step in (after_call.follow_up, after_call.send_webhook):
        await step(household.database, household.settings, jobs.Job(kind="after_call", **ids))
    async with household.scope() as scope:
        [row] = await scope.connection.fetch("SELECT * FROM agent_events WHERE session_id = $1", session_id)
        event = await events.contents(scope, events.QueuedEvent.model_construct(**row))
        kinds = {notice.kind for notice in await notices.recent(scope)}

    [body] = posted
    assert (json.loads(body)["data"]["end_reason"], event.data["end_reason"]) == (reason, reason)
    assert ("A summary." in body, "call_back" in kinds) == (told, told)
    assert ["Ring me back." in body, SPEECH in [turn["text"] for turn in event.data["turns"]]] == [
        channel == "phone"
    ] * 2
