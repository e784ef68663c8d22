"""The owner's numbers and PIN through a restore and an upgrade, and what follows calls that nobody is told of."""

import pytest

from knowledge import accounts, calls, jobs, owner_phone
from knowledge.database import Database
from knowledge.journal import wrap_up
from knowledge.journal.call_entries import Progress
from knowledge.migrate import migrate, migrations
from tests.services.household import ANN, value
from tests.services.test_erasures import moved
from voice_agent.runs import after_call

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
        assert await value(database, listed) == ["read_messages allow", "remember deny"]


@pytest.mark.parametrize(
    ("channel", "reason", "told"),
    [
        ("phone", "hung_up", True),
        ("owner_phone", "error", False),
        *(("phone", reason, False) for reason in ("silent_call", "sales_call", "withheld_number")),
    ],
)
async def test_a_screened_call_and_the_owners_own_get_no_notice_summary_webhook_or_event(
    household, monkeypatch, channel, reason, told
):
    await household.sql(
        "INSERT INTO agent_declarations (agent_id, manifest, roles, sources, problems)"
        """ VALUES ($1, '{}', '[{"events": ["call_ended"]}]', '{}', '{}')""",
        household.agent.id,
    )
    session_id = await household.called()
    async with household.scope() as scope:
        await scope.connection.execute("DELETE FROM call_messages")
        await Progress(problem="They hung up while waiting.", message_begun=True).write(scope, session_id)
    await household.sql(
        "UPDATE sessions SET channel = $2, end_reason = $3 WHERE id = $1", session_id, channel, reason
    )
    await wrap_up.settle_calls(household.database)
    followed = []

    async def summarise(*_):
        followed.append("summary")

    async def enqueue(_, job):
        followed.append(job.kind)

    monkeypatch.setattr(after_call, "_summarise", summarise)
    monkeypatch.setattr(jobs, "enqueue", enqueue)
    ids = {"account_id": household.agent.account_id, "agent_id": household.agent.id, "session_id": session_id}
    await after_call.follow_up(household.database, household.settings, jobs.Job(kind="after_call", **ids))

    assert followed == (["summary", jobs.Kind.CALL_WEBHOOK] if told else [])
    for table in ("notices", "agent_events"):
        assert await household.sql(f"SELECT count(*) FROM {table} WHERE session_id = $1", session_id) == told
    async with household.scope() as scope:
        assert (await calls.get(scope, session_id)).end_reason == reason
