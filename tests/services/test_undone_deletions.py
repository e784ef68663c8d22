"""A restore undoes a deletion, and nothing that was erased or revoked."""

import asyncio
import json
from datetime import timedelta
from uuid import uuid4

import pytest

from knowledge import (
    agents,
    bookings,
    calendars,
    calls,
    contacts,
    grants,
    lines,
    memories,
    plans,
    reference_documents,
    secrets,
    skills,
)
from knowledge.erasures import conversations, log
from knowledge.journal.entries import End
from knowledge.mcp_servers import Transport
from policy.channels import Channel
from policy.tools import Effect, Grant
from tests.rig.learning import Learner
from tests.rig.past import ago, rang, said, talked
from tests.rig.runs import Work
from tests.rig.tools import everything_stored
from tests.services.household import ANN, KEY, LINE, rows_of, value
from tests.services.test_erasures import moved
from tests.services.test_reference_documents import contents
from voice_agent.services import calendars as calendar_service
from voice_agent.services import people
from voice_agent.services.backups import restore
from voice_agent.services.backups.file_swap import Staging
from voice_agent.services.mcp_servers import McpServers
from voice_agent.tools.mcp.connection import Connection

JOHN = "+12025550177"


async def chat(household, text):
    async with household.scope() as scope:
        await talked(scope, household.agent, said(text), End(reason="hung_up"))
    return await household.sql("SELECT session_id FROM turns WHERE text = $1", text)


async def forget_for_good(scope, household, memory_id):
    await memories.delete(scope, await memories.find(scope, household.agent.id, memory_id))


@pytest.mark.slow
async def test_what_was_deleted_by_mistake_comes_back_whole_and_the_restore_says_so(household, elsewhere):
    talk = await chat(household, "I keep bees.")
    _, learned = await Learner(Work(household.database, household.settings, household.agent)).learned(
        "I like quokkas."
    )
    async with household.scope() as scope:
        second = await agents.add(scope, "Second")
        await grants.put(scope, second.id, [Grant("desk/send", Channel.PHONE, Effect.ALLOW, False)])
        await scope.run("assigned_numbers.add", LINE, household.line.id)
        document = await reference_documents.put(
            scope, household.agent.id, reference_documents.Origin.UPLOAD, "prices", contents("prices")
        )
    path, before = await household.backup(with_keys=True), await rows_of(household.database)
    async with household.scope() as scope:
        await memories.clear(scope, household.agent, for_good=True)
        await skills.delete(scope, await skills.with_slug(scope, "tea"))
        await plans.remove(scope, household.agent.id, 1)
        await reference_documents.remove(scope, document)
        await contacts.remove(scope, household.contact)
        await conversations.delete(scope, talk)
        await lines.remove(scope, household.line)
        await scope.connection.execute("DELETE FROM agents WHERE id = $1", second.id)
    copied = await log.copy(household.database, household.settings.home.erasures)

    shown = await elsewhere.json("restore", str(path), "--erasures", str(copied))

    after = await rows_of(elsewhere.database)
    whole = (
        "memories",
        "skills",
        "skill_files",
        "plans",
        "reference_documents",
        "document_passages",
        "turns",
    )
    whole += ("contact_numbers", "lines", "assigned_numbers", "agents", "grants", "proposals", "passages")
    assert [table for table in whole if after[table] != before[table]] == []
    assert learned.status == "applied"
    # Removing a contact is also how their PIN is taken away.
    assert await value(elsewhere.database, "SELECT (name, pin_hash) FROM contacts") == ("Ann", None)
    once = (
        "agents",
        "contacts",
        "contact_numbers",
        "lines",
        "plans",
        "reference_documents",
        "sessions",
        "skills",
    )
    assert shown["brought_back"] == {"memories": 2} | dict.fromkeys(once, 1)
    assert [f"line check {LINE}" in shown["warnings"][0], "PIN" in shown["warnings"][1]] == [True, True]


async def test_what_names_a_person_who_was_erased_after_its_deletion_stays_deleted(household, elsewhere):
    doomed = [
        await household.remember(text)
        for text in ("Mr John Zöllner's dog is a quokka.", "The wombat is on (202) 555-0177.", "I keep bees.")
    ]
    talks = [await chat(household, text) for text in ("Tell ZOLLNER, John of the okapi.", "I like jam.")]
    async with household.scope() as scope:
        john = await contacts.find(scope, str(await contacts.create(scope, "Johnny", [JOHN])))
        await plans.add(scope, household.agent.id, "Fence", steps=["Ask John Zöllner for his tapir"])
    await household.remember("John Zöllner has an ibex.")
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        for memory in doomed:
            await forget_for_good(scope, household, memory)
        for talk in talks:
            await conversations.delete(scope, talk)
        await plans.remove(scope, household.agent.id, 2)
        await contacts.remove(scope, john)
    request = people.Request(household.agent.account_id, JOHN, ["John Zöllner"])
    await people.erase(household.database, household.settings, request)

    done = await moved(household, path, elsewhere)

    stored = await everything_stored(elsewhere.database)
    words = ("quokka", "wombat", "okapi", "tapir", "ibex", "Johnny", JOHN, "keep bees", "like jam")
    assert [word for word in words if word in stored] == ["keep bees", "like jam"]
    assert done.brought_back == {"memories": 1, "sessions": 1}
    [written] = [file.read_text().lower() for file in household.settings.home.erasures.iterdir()]
    assert [word for word in ("john", "llner", "5550177") if word in written] == []


async def test_a_deletion_in_a_log_that_does_not_say_why_is_repeated(household, elsewhere):
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await contacts.remove(scope, household.contact)
    copied = await log.copy(household.database, household.settings.home.erasures)
    heading, *entries = map(json.loads, copied.read_text().splitlines())
    # An earlier release knows this kind, and so can still read the log.
    assert {entry["kind"] for entry in entries} == {"deleted"}
    copied.write_text("\n".join(map(json.dumps, [heading, *(entry | {"detail": {}} for entry in entries)])))

    await restore.restore(elsewhere.settings, path, erasure_logs=[copied])

    assert await value(elsewhere.database, "SELECT count(*) FROM contact_numbers WHERE number = $1", ANN) == 0


async def test_a_number_that_an_earlier_release_logged_without_its_contact_stays_removed(
    household, elsewhere
):
    path = await household.backup(with_keys=True)
    await value(
        household.database,
        "INSERT INTO erasures (account, kind, target, key)"
        " VALUES (key_digest($1), 'deleted', 'contact_numbers', key_digest($1, $2))",
        *(str(household.agent.account_id), ANN),
    )

    done = await moved(household, path, elsewhere)

    assert done.erased_again == {"contact_numbers": 1}


async def test_a_line_whose_number_was_taken_back_stays_removed(household, elsewhere):
    async with household.scope() as scope:
        await scope.run("assigned_numbers.add", LINE, household.line.id)
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await scope.run("assigned_numbers.remove", LINE)
        await lines.remove(scope, household.line)

    await moved(household, path, elsewhere)

    assert await lines.of_all_accounts(elsewhere.database) == []


async def test_a_key_that_was_replaced_or_removed_since_the_backup_does_not_come_back(household, elsewhere):
    servers = McpServers(household.database, household.settings, household.agent.account_id)
    headers = {"Authorization": "Bearer old-key", "X-Team": "blue"}
    for name in ("kept", "web"):
        await servers.add(
            name, Connection(transport=Transport.HTTP, url="http://127.0.0.1/x", headers=headers)
        )
    await servers.add(
        "local", Connection(transport=Transport.STDIO, command=("true",), env={"A": "1", "K": "2"})
    )
    async with household.scope() as scope:
        for name in ("groq", "same"):
            await secrets.store(scope, household.vault, name, KEY)
    path = await household.backup(with_keys=True)
    for name, key, place in (("kept", "old-key", None), ("web", "new-key", None), ("local", "new-key", "K")):
        await servers.give_key(await servers.find(name), key, place)
    async with household.scope() as scope:
        await secrets.store(scope, household.vault, "openai", "sk-new")
        await secrets.store(scope, household.vault, "same", KEY)
        await secrets.remove(scope, "groq")

    done = await moved(household, path, elsewhere)

    servers = McpServers(elsewhere.database, household.settings, household.agent.account_id)
    kept, web, local = [
        Connection.of(await servers.find(n), household.vault) for n in ("kept", "web", "local")
    ]
    assert (kept.headers, web.headers, local.env) == (headers, {"X-Team": "blue"}, {"A": "1"})
    assert await value(elsewhere.database, "SELECT array_agg(name) FROM secrets") == ["same"]
    assert [one.split("`")[1].removeprefix("voice-agent ") for one in done.warnings] == [
        "key set groq",
        "key set openai",
        "mcp key local --env K",
        "mcp key web --header Authorization",
    ]


@pytest.mark.parametrize("too_late", [False, True])
async def test_a_restore_that_is_interrupted_says_what_state_it_left(
    household, elsewhere, monkeypatch, capsys, too_late
):
    path = await household.backup(with_keys=True)
    owner, step = (Staging, "swap") if too_late else (restore, "_stage_files")
    usual = getattr(owner, step)

    def with_ctrl_c(*arguments):
        restoring.cancel()
        return usual(*arguments)

    monkeypatch.setattr(owner, step, with_ctrl_c)
    restoring = asyncio.create_task(restore.restore(elsewhere.settings, path))
    await asyncio.wait([restoring])

    assert ("too late to stop" if too_late else "nothing was changed") in capsys.readouterr().err
    assert restoring.cancelled() != too_late
    assert await value(elsewhere.database, "SELECT count(*) FROM contacts") == too_late
    key = (household.home.root / "secrets" / "secret-key").read_text()
    assert (key in [file.read_text() for file in elsewhere.root.glob("secrets/*")]) == too_late


async def test_a_removed_calendar_is_back_with_the_bookings_that_nobody_has_erased_since(
    household, elsewhere
):
    async with household.scope() as scope:
        calendar, start = await calendars.ensure(scope, "workshop"), ago(days=1)
        call = await rang(scope, household.agent, "+12025550161", consent=True)
        made = {}
        for n, name in enumerate(("Kept", "Erased before", "By call", "By number", "Ann Lee")):
            made[name] = bookings.Booking(
                id=uuid4(),
                reference=f"48151{n}",
                status="confirmed",
                service="Repair",
                start=start,
                end=start + timedelta(minutes=30),
                time_zone="UTC",
                buffer_before=0,
                buffer_after=0,
                name=name,
                number=ANN if name == "Ann Lee" else f"+1202555018{n}",
                changed_at=start,
                calendar_id=calendar.id,
                line_id=household.line.id,
                line_number=LINE,
                session_id=call if name == "By call" else None,
                is_test=False,
            )
            await bookings.add(scope, made[name], None)
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await scope.run("bookings.erase_one", made["Erased before"].id)
        await calendar_service.remove(scope, "workshop")
        await calls.erase(scope, session_id=call)
        await calls.erase(scope, number=made["By number"].number)
    await household.sql(
        "UPDATE sessions SET status = 'ended', ended_at = now(), end_reason = 'hung_up' WHERE status <> 'ended'"
    )
    await people.erase(
        household.database, household.settings, people.Request(household.agent.account_id, ANN)
    )
    copied = await log.copy(household.database, household.settings.home.erasures)

    shown = await elsewhere.json("restore", str(path), "--erasures", str(copied))

    assert await value(
        elsewhere.database, "SELECT array_agg(name) FROM bookings WHERE service = 'Repair'"
    ) == ["Kept"]
    assert shown["brought_back"]["bookings"] == 1
