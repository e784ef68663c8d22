import asyncio
import uuid
from datetime import UTC, datetime

import pytest

from knowledge import (
    accounts,
    agents,
    call_lists,
    calls,
    contacts,
    grants,
    jobs,
    lines,
    memories,
    pauses,
    plans,
    schedules,
    secrets,
    sessions,
    skills,
)
from knowledge.erasures import conversations, log
from knowledge.journal.call_entries import Withdrawal
from knowledge.journal.entries import ENTRY, End, Turn
from knowledge.journal.spool import Spool
from policy.channels import Channel
from policy.errors import InvalidInputError
from policy.timing import Timing
from policy.tools import Effect, Grant
from tests.rig.fixtures import new_agent
from tests.rig.learning import Learner
from tests.rig.runs import Work
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from tests.services.household import ANN, GIVEN, LINE, Household, rows_of, value
from voice_agent.runs import after_call, scheduler
from voice_agent.services.account_deletion import delete_account
from voice_agent.services.backups.restore import restore

# Their rows go only with another row, are made again from others, or are nothing that an owner takes back.
NEVER_DELETED_ALONE = {
    *("document_indexes", "document_entries", "document_terms"),
    *("calendar_removals", "booking_changes"),
    *("agent_declarations", "agent_events", "agent_ledger", "agent_rates", "role_requests"),
    *("approvals", "audit_log", "calls", "notices", "policy_snapshots", "session_errors", "session_usage"),
    *("tool_events", "mcp_oauth", "mcp_tools", "route_pins", "paused_webhooks", "passages", "postings"),
    "document_passages",
    "member_rooms",
    "inbox_items",
    *("term_counts", "skill_files", "skill_rules", "plan_events", "document_revisions"),
    *("call_variables", "readings"),
    *("imports", "import_parts"),
    *("deliveries", "cost_caps", "session_costs"),
    *("call_intake", "remembered_calls"),
    *("run_events", "proposals", "learning_accounts", "key_usage", "dials", "line_states", "call_transfers"),
}


async def moved(household, path, elsewhere):
    """The database is lost: all that is left of it is the backup and the log."""
    copied = await log.copy(household.database, household.settings.home.erasures)
    return await restore(elsewhere.settings, path, erasure_logs=[copied])


async def test_a_new_table_must_say_whether_its_deletions_are_logged(database):
    unlogged = await value(
        database,
        "SELECT array_agg(polrelid::regclass::text) FROM pg_policy WHERE polname = 'own_account'"
        " AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = polrelid AND tgname = 'log_deletion')",
    )

    assert set(unlogged) == NEVER_DELETED_ALONE


async def test_what_was_erased_since_is_erased_again_and_the_log_names_none_of_it(household, elsewhere):
    other = await Household(
        household.database, household.home, await new_agent(household.database)
    ).populated("+12025550101")
    withdrawn = await household.called()
    async with household.scope() as scope:
        second = await agents.add(scope, "Second")
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await log.mark_as_erasure(scope)
        await calls.erase(scope, session_id=household.call)
        await Withdrawal(of=GIVEN, method="keypad").write(scope, withdrawn)
        await contacts.remove(scope, household.contact)
        await lines.remove(scope, household.line)
        await secrets.remove(scope, "openai")
        await scope.run("mcp.remove", await scope.connection.fetchval("SELECT id FROM mcp_servers"), "desk/")
        await scope.run("memories.delete", household.memory)
        await skills.delete(scope, await skills.with_slug(scope, "tea"))
        await plans.remove(scope, household.agent.id, 1)
        await scope.connection.execute("DELETE FROM agents WHERE id = $1", second.id)
    async with other.scope() as scope:
        await grants.put(scope, other.agent.id, [Grant("theirs/*", Channel.PHONE, Effect.DENY)])
        account = await accounts.current(scope)
    await log.copy(household.database, household.settings.home.erasures)
    await delete_account(household.database, household.settings, account)

    done = await moved(household, path, elsewhere)

    live, restored = await rows_of(household.database), await rows_of(elsewhere.database)
    differing = {name for name in live if live[name] != restored[name]}
    # The restore has also wrapped up the second call, and the audit log is as of the backup.
    assert differing <= {"calls", "notices", "session_costs", "audit_log"}
    assert sorted(await value(elsewhere.database, "SELECT array_agg(consent_status) FROM calls")) == [
        "erased",
        "withdrawn",
    ]
    assert "gate code" not in await everything_stored(elsewhere.database)
    assert (done.brought_back, done.erased_again["accounts"]) == ({}, 1)
    assert ["key set openai" in warning for warning in done.warnings] == [True]
    [written] = [file.read_text() for file in household.settings.home.erasures.iterdir()]
    named = ("gate code", "Ring me", ANN, LINE, "Ann", "shop", "openai", "theirs", str(account.id))
    assert [text for text in named if text in written] == []


async def test_what_was_revoked_or_narrowed_since_is_so_again(household, elsewhere):
    retired = {status: await household.remember(status) for status in ("archived", "hidden", "superseded")}
    path = await household.backup(with_keys=True)
    for status, memory in retired.items():
        await household.sql("UPDATE memories SET status = $2 WHERE id = $1", memory, status)
    await household.sql(
        "UPDATE memories SET audience = 'verified', contacts = ARRAY[$1::uuid], shared = false",
        household.contact.id,
    )
    await household.sql(
        "UPDATE skills SET status = 'archived', audience = 'owner', agent_id = $1", household.agent.id
    )
    await household.sql("UPDATE mcp_servers SET enabled = false, status = 'needs_login'")
    async with household.scope() as scope:
        await scope.run("contacts.set_pin", household.contact.id, b"another hash")
        await contacts.change(scope, household.contact, blocked=True)
        await grants.remove(scope, household.agent.id, "desk/*", [Channel.PHONE])
        denied = [Grant(tool, Channel.PHONE, Effect.DENY) for tool in ("*", "get_time")]
        await grants.put(
            scope, household.agent.id, [*denied, Grant("desk/send", Channel.PHONE, Effect.ALLOW, True)]
        )
        await skills.add_rules(scope, household.agent, skills.Rule.EXCLUDE, ["tea"])
        options = lines.Options(consent="ask", retention_days=30)
        await lines.put(scope, household.agent.id, LINE, options, household.vault.seal("{}"))

    done = await moved(household, path, elsewhere)

    for columns, table in {
        "id, status, audience, contacts, shared": "memories",
        "status, audience, agent_id": "skills",
        "rule, slug": "skill_rules",
        "tool, effect, approval": "grants",
        "enabled": "mcp_servers",
        "blocked": "contacts",
        "options": "lines",
        "retention_days": "calls",
    }.items():
        question = f"SELECT array_agg(t::text ORDER BY t::text) FROM (SELECT {columns} FROM {table}) AS t"
        assert await value(elsewhere.database, question) == await value(household.database, question)
    assert await value(elsewhere.database, "SELECT pin_hash FROM contacts") is None
    assert await value(elsewhere.database, "SELECT count(*) FROM mcp_oauth") == 0
    [line] = await lines.of_all_accounts(elsewhere.database)
    assert line.opened(household.vault).webhook_url == ""
    assert [LINE in warning for warning in done.warnings] == [True]


async def test_recall_loses_again_what_it_had_lost(household, elsewhere):
    async with household.scope() as scope:
        session, _ = await sessions.invite(scope, household.agent.id, 300)
        await scope.connection.execute(
            "UPDATE sessions SET status = 'active', started_at = now() WHERE id = $1", session.id
        )
        for said in ("My locker is behind the boiler.", "My bicycle is purple."):
            await Turn(role="user", text=said).write(scope, session.id)
        await End(reason="hung_up").write(scope, session.id)
        deleted, archived, narrowed = [
            await memories.add(scope, household.agent, text, audience="anyone")
            for text in ("The locker is behind the boiler.", "The bicycle is purple.", "We close at six.")
        ]
    path = await household.backup()
    async with household.scope() as scope:
        await log.mark_as_erasure(scope)
        await memories.delete(scope, deleted)
        await memories.retire(scope, archived)
        await memories.edit(scope, narrowed, audience="owner")

    done = await moved(household, path, elsewhere)

    index = (
        "SELECT array_agg(t::text ORDER BY t::text) FROM (SELECT postings.shelf, term, memory_id, turn_id, outdated_by"
        " FROM postings LEFT JOIN passages ON id = passage_id) AS t"
    )
    assert await value(elsewhere.database, index) == await value(household.database, index)
    assert await value(elsewhere.database, "SELECT count(*) FROM passages WHERE outdated_by <> '{}'") == 2
    assert done.erased_again == {"memories": 3}


async def test_a_replay_never_widens_and_leaves_alone_what_came_before_the_backup(household, elsewhere):
    private, for_one = await household.remember("Private."), await household.remember("For one.")
    change = "UPDATE memories SET audience = $2, contacts = $3 WHERE id = $1"
    await household.sql(change, private, "owner", [])
    await household.sql(change, for_one, "verified", [uuid.uuid4()])
    for blocked in (True, False):
        await household.sql("UPDATE contacts SET blocked = $1", blocked)
    path = await household.backup(with_keys=True)
    await household.sql(change, private, "anyone", [])
    await household.sql(change, private, "verified", [])
    await household.sql(change, for_one, "verified", [uuid.uuid4()])

    await moved(household, path, elsewhere)

    audiences = "SELECT array_agg(audience) FROM memories WHERE id = ANY($1)"
    assert await value(elsewhere.database, audiences, [private, for_one]) == ["owner", "owner"]
    assert await value(elsewhere.database, "SELECT blocked FROM contacts") is False


async def test_retention_and_a_withdrawal_that_only_the_spool_had_take_effect(household):
    await household.sql("UPDATE calls SET retention_days = 1")
    await household.sql("UPDATE sessions SET ended_at = now() - interval '2 days'")
    live = await household.called(ended=False)
    path = await household.backup()
    spool = Spool.create(household.settings.home.spool, household.agent.account_id, live)
    spool.append([ENTRY.dump_json(Withdrawal(of=GIVEN, method="keypad"))])
    spool.release()

    await restore(household.settings.model_copy(update={"lost_seconds": 0}), path, replace=True)

    assert await household.sql("SELECT count(*) FROM turns") == 0
    statuses = await household.sql("SELECT array_agg(consent_status) FROM calls")
    assert sorted(statuses) == ["erased", "withdrawn"]


async def test_a_missing_or_damaged_log_is_a_warning_that_a_second_restore_repeats(household, elsewhere):
    path = await household.backup(with_keys=True)
    await household.sql("UPDATE contacts SET blocked = true")
    await household.sql("DELETE FROM plans")
    copied = await log.copy(household.database, household.settings.home.erasures)
    (cut := path.with_suffix(".cut")).write_bytes(copied.read_bytes()[:-20])

    with pytest.raises(InvalidInputError, match="not the erasure log"):
        await restore(elsewhere.settings, path, erasure_logs=[path])
    damaged = await restore(elsewhere.settings, path, erasure_logs=[cut])
    await value(elsewhere.database, "UPDATE installation SET id = gen_random_uuid()")
    (elsewhere.settings.home.erasures / copied.name).unlink()
    missing = await restore(elsewhere.settings, path, replace=True)
    again = await restore(elsewhere.settings, path, replace=True)

    assert ("is damaged" in damaged.warnings[0], damaged.erased_again) == (True, {"contacts": 1})
    assert "is missing" in missing.warnings[0]
    assert "An earlier restore had no erasure log" in again.warnings[0]


async def test_each_home_keeps_the_whole_log_and_mends_it(household, tmp_path):
    await household.sql("DELETE FROM plans")
    first = await log.copy(household.database, household.settings.home.erasures)
    whole = first.read_bytes()
    first.write_bytes(whole[:-9])
    (folder := tmp_path / "another machine").mkdir()

    copying = asyncio.create_task(log.keep_copying(household.database, folder))
    await eventually((folder / first.name).exists)
    copying.cancel()
    await log.copy(household.database, first.parent)

    # Each heading has its own date.
    copies = (first.read_bytes(), (folder / first.name).read_bytes())
    assert [one.splitlines()[1:] for one in copies] == [whole.splitlines()[1:]] * 2
    assert (len(log.read(first).entries), first.stat().st_mode & 0o777) == (1, 0o600)


async def test_nothing_rings_or_posts_after_a_restore_until_it_is_resumed(household, elsewhere):
    ids = {"account_id": household.agent.account_id, "agent_id": household.agent.id}
    webhook = jobs.Job(kind=jobs.Kind.CALL_WEBHOOK, session_id=household.call, **ids)
    live = await household.called(ended=False)
    async with household.scope() as scope:
        await jobs.enqueue(scope, webhook)
        dial, _ = await calls.begin(scope, household.line, calls.Direction.OUTBOUND, ANN, ticket_seconds=300)
        await sessions.invite(scope, household.agent.id, 300)
    database = elsewhere.database

    done = await moved(household, await household.backup(with_keys=True), elsewhere)
    # With a line that no key opens, an attempt to post would raise.
    await value(database, "UPDATE lines SET credentials = ''")
    for session_id in (household.call, live, dial.id):
        await after_call.send_webhook(
            database, elsewhere.settings, webhook.model_copy(update={"session_id": session_id})
        )
    queued = "SELECT count(*) FROM pgqueuer WHERE entrypoint = 'call_webhook'"
    before = await value(database, queued)
    resumed = [await pauses.resume_webhooks(database, household.agent.account_id) for _ in range(2)]

    assert (done.dials_closed, done.sessions_closed, done.webhooks_paused) == (1, 1, 3)
    assert await value(database, "SELECT array_agg(DISTINCT status) FROM sessions") == ["ended"]
    assert (before, [len(one) for one in resumed]) == (0, [3, 0])
    async with database.operator() as scope:
        waiting = await jobs.waiting(scope)
    assert webhook in waiting
    assert sorted(job.kind for job in waiting) == [
        "after_call",
        "after_call",
        "call_webhook",
        "embed_memories",
    ]


async def test_a_list_of_calls_comes_back_paused_without_whoever_was_erased_or_being_rung(
    household, elsewhere
):
    terms = call_lists.Terms(
        agent_id=household.agent.id,
        line=LINE,
        brief={"objective": "Ask."},
        consent=None,
        most_tries=3,
        retry_minutes=30,
    )
    people = [call_lists.Person(number=f"+1202555017{digit}") for digit in range(3)]
    async with household.scope() as scope:
        list_id = await call_lists.add(scope, terms, people, call_lists.ListState.RUNNING)
        await call_lists.change_entry(scope, (await call_lists.entries(scope, list_id))[0], state="ringing")
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await call_lists.erase(scope, [people[1].number])
        await call_lists.set_state(scope, list_id, call_lists.ListState.CANCELLED)

    done = await moved(household, path, elsewhere)

    async with elsewhere.database.account(household.agent.account_id) as scope:
        results, due = await call_lists.results(scope, list_id), await call_lists.due(scope)
    assert (results.state, [row.status for row in results.rows], due) == ("paused", ["failed", "waiting"], [])
    assert "call-list resume" in done.warnings[-1]


async def test_schedules_come_back_paused_and_a_deleted_one_is_not_resumed_with_the_rest(
    household, elsewhere
):
    long_ago, hourly = datetime(2020, 1, 1, tzinfo=UTC), Timing("UTC", cron="0 * * * *")
    drafts = {"hourly": hourly, "deleted": hourly, "held": hourly, "once": Timing("UTC", long_ago)}
    async with household.scope() as scope:
        made = {
            name: await schedules.add(
                scope, household.agent.id, schedules.Draft(name=name, brief="Look.", timing=timing), long_ago
            )
            for name, timing in drafts.items()
        }
        await schedules.pause(scope, made["held"])
        await schedules.run_now(
            scope, made["deleted"], long_ago, schedules.Bounds(shortest=1, late_dial=1, task=1, call=1)
        )
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await schedules.remove(scope, made["deleted"])

    done = await moved(household, path, elsewhere)
    await scheduler.fire_due(elsewhere.database, elsewhere.settings)
    resumed = await elsewhere.json("schedule", "resume", "--restored")

    assert (done.schedules_paused, done.brought_back["schedules"]) == (2, 1)
    assert "schedule resume --restored" in done.warnings[-1]
    assert await value(elsewhere.database, "SELECT array_agg(status || (schedule_id IS NULL)) FROM runs") == [
        "cancelledfalse"
    ]
    assert {key: [one["name"] for one in found] for key, found in resumed.items()} == {
        "resumed": ["hourly"],
        "passed": ["once"],
    }
    assert await value(elsewhere.database, "SELECT jsonb_object_agg(name, paused_by) FROM schedules") == {
        "hourly": None,
        "deleted": "owner",
        "held": "owner",
        "once": "restore",
    }


async def test_a_restore_repeats_what_was_erased_from_learning_and_turned_down(household, elsewhere):
    learner = Learner(Work(household.database, household.settings, household.agent))
    session, learned = await learner.learned("I like quokkas.")
    pending = await learner.submit(await learner.heard("My sister is Bea."), text="Bea is my sister.")
    run = await learner.work.start("Count the wombats.")
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await log.mark_as_erasure(scope)
        await conversations.delete(scope, session)
    await learner.review("reject", pending)
    await learner.automatic(on=False)
    async with household.scope() as scope:
        await conversations.redact(scope, run)

    await moved(household, path, elsewhere)

    rows = await rows_of(elsewhere.database)
    assert not any(word in str(rows) for word in ("quokka", "wombat"))
    statuses = await value(elsewhere.database, "SELECT jsonb_object_agg(id, status) FROM proposals")
    assert statuses == {str(learned.id): "withdrawn", str(pending.id): "rejected"}
    assert not await value(elsewhere.database, "SELECT automatic FROM learning_accounts")
