import asyncio
import io
import json
import re
import zipfile
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest

from knowledge import (
    call_lists,
    calls,
    contacts,
    documents,
    memories,
    notices,
    plans,
    pronunciations,
    runs,
    schedules,
    sessions,
    tables,
)
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import End, ToolEvent, Turn
from knowledge.journal.wrap_up import settle_calls
from knowledge.people import places
from policy.errors import NotFoundError, RefusedError, UnavailableError
from policy.timing import Timing
from tests.rig.fixtures import new_agent
from tests.rig.tools import everything_stored
from tests.services.household import GIVEN, LINE, rows_of
from voice_agent.services import people
from voice_agent.services.backups.restore import restore

JOHN, MOBILE = "+12025550177", "+12025550178"
HIS = re.compile(r"(?i)zöllner|z\\+u00f6llner|quokka|555.{0,3}017[78]")
HUNG_UP = End(reason=sessions.EndReason.HUNG_UP)
OTHER_JOHN = "John, my brother, is vegan."


class Practice:
    def __init__(self, household):
        self.home, self.scope, self.sql = household, household.scope, household.sql

    async def called(self, number, *entries, brief=None, ended=True):
        direction = calls.Direction.OUTBOUND if brief else calls.Direction.INBOUND
        async with self.scope() as scope:
            session, _ = await calls.begin(scope, self.home.line, direction, number, brief=brief)
            for entry in [GIVEN, *entries, *[HUNG_UP] * ended]:
                await entry.write(scope, session.id)
        return session.id

    async def booked(self, name, number, session_id=None):
        return await self.sql(
            "INSERT INTO bookings (calendar_id, line_id, line_number, time_zone, session_id, is_test, reference,"
            ' status, service, start, "end", buffer_before, buffer_after, name, number)'
            " SELECT id, $1, $2, 'UTC', $3, false, '123456', 'confirmed', 'Check-up', now() + interval '2 days',"
            " now() + interval '49 hours', 0, 0, $4, $5 FROM calendars RETURNING id",
            *(self.home.line.id, LINE, session_id, name, number),
        )

    async def do(self, what, who=JOHN, **more):
        request = people.Request(self.home.agent.account_id, who, **more)
        return await what(self.home.database, self.home.settings, request)

    async def exported(self, who=JOHN, **more):
        with zipfile.ZipFile(io.BytesIO((await self.do(people.export, who, **more)).zipped)) as archive:
            return archive.read("your-data.html").decode(), json.loads(archive.read("data.json"))

    async def left(self, database=None):
        stored = await everything_stored(database or self.home.database)
        return [row for row in stored.split("\n") if HIS.search(row)]


@pytest.fixture
async def practice(household):
    """John Zöllner is everywhere that a caller can be."""
    one, agent, now = Practice(household), household.agent, datetime.now(UTC)
    async with one.scope() as scope:
        one.john = await contacts.find(
            scope, str(await contacts.create(scope, "John Zöllner", [JOHN, MOBILE]))
        )
        await scope.run("contacts.set_pin", one.john.id, b"his hash")
    one.call = await one.called(
        JOHN, Turn(role="user", text="My <script>quokka</script> is ill."), ConfirmedMessage(text="A quokka.")
    )
    await one.called(MOBILE, brief=calls.Brief(objective="Ask after the quokka.", facts=("Ann sent him.",)))
    one.by_ann = await one.called(
        "+12025550143", ConfirmedMessage(text="John Zöllner sent me.\nHe is on (202) 555-0177, I think.")
    )
    await one.booked("John Zöllner", JOHN, one.call)
    await one.booked("John Zöllner", None)
    await one.booked("Ann", "+12025550143", one.by_ann)
    async with one.scope() as scope:
        await memories.add(scope, agent, "John Zöllner keeps a quokka as a pet.")
        await memories.add(
            scope, agent, "The quokka's pills are ready.", audience="verified", contacts=[one.john.id]
        )
        await memories.add(scope, agent, OTHER_JOHN)
        for text in (
            "Buy milk.\nBill John Zöllner for the quokka.",
            "Buy tea.\nBill John Zöllner for the quokka.",
        ):
            await documents.save(scope, agent, documents.Kind.NOTE, text, based_on=None, limit=100)
        await plans.add(
            scope, agent.id, "Close the year", steps=['Send "John Zöllner" the quokka bill', "Rest"]
        )
        await pronunciations.put(scope, "John Zöllner", "yon tsolner")
        daily = Timing("UTC", now + timedelta(days=1))
        ring = schedules.Draft(brief="Your quokka is due.", timing=daily, call=calls.Planned(number=JOHN))
        bounds = schedules.Bounds(shortest=1, late_dial=1, task=1, call=1)
        await schedules.run_now(scope, await schedules.add(scope, agent.id, ring, now), now, bounds)
        remind = schedules.Draft(brief="Ring 202-555-0178 about the quokka.", timing=daily, reminder=True)
        await schedules.add(scope, agent.id, remind, now)
        await notices.post(scope, "reminder", "1", "Your reminder: John Zöllner, quokka.")
        await runs.create(
            scope, agent, runs.Kind.MANUAL, "Find John Zöllner a quokka vet.", timeout_seconds=9
        )
        terms = call_lists.Terms(
            agent_id=agent.id, line=LINE, brief=calls.Brief(objective="Remind them."), consent=None,
            most_tries=1, retry_minutes=5,
        )  # fmt: skip
        listed = [call_lists.Person(number=JOHN, variables={"pet": "quokka"}), call_lists.Person(number=LINE)]
        await call_lists.add(scope, terms, listed, call_lists.ListState.PAUSED)
        talk, _ = await sessions.invite(scope, agent.id, 300)
        await scope.connection.execute(
            "UPDATE sessions SET status = 'active', started_at = now(), speakers = '{Sam,John Zöllner}' WHERE id = $1",
            talk.id,
        )
        arguments = json.dumps({"text": "Dear\nJohn Zöllner, quokka"})
        for entry in (
            Turn(role="user", text="John Zöllner has a quokka."),
            Turn(role="user", text="I like rain."),
            ToolEvent(tool="send", status="ok", reason="", arguments=arguments),
            HUNG_UP,
        ):
            await entry.write(scope, talk.id)
    for statement, *given in (
        (
            "INSERT INTO policy_snapshots (session_id, channel, policy, prompt) VALUES ($1, 'owner_voice', '{}', $2)",
            *(
                talk.id,
                "Be kind.\n- The quokka's pills are ready.\nBill John Zöllner for the quokka.\nBe brief.",
            ),
        ),
        (
            "INSERT INTO inbox_notes (item_id, action, author, text) SELECT id, 'note', 'Staffer', CASE session_id"
            " WHEN $1 THEN 'Rang about the quokka. Ann has a rash.' ELSE 'Knows John Zöllner.' END FROM inbox_items",
            one.call,
        ),
        (
            "INSERT INTO call_transfers (id, session_id, way, target, room, participants)"
            " VALUES (gen_random_uuid(), $1, 'phone', $2, 'room', ARRAY['sip_' || $2])",
            *(one.by_ann, MOBILE),
        ),
        (
            "INSERT INTO dials (line_id, room, participant, target, ring_seconds, call_seconds, simulated, expires_at)"
            " VALUES ($1, 'room', 'leg', $2, 1, 1, true, now())",
            *(household.line.id, MOBILE),
        ),
        (
            "INSERT INTO remembered_callers (id, line_id, number, name, greet_by_name, session_id, wording, method,"
            " agreed_at, pin_hash) VALUES (gen_random_uuid(), $1, $2, 'John', true, $3, 'Shall I know you?', 'spoken',"
            " now(), 'his hash')",
            *(household.line.id, JOHN, one.call),
        ),
        ("UPDATE contacts SET note = 'Neighbour of John Zöllner' WHERE name = 'Ann'",),
    ):
        await one.sql(statement, *given)
    # The first closes the call out, which no worker took, and the second wraps it up.
    for _ in range(2):
        await settle_calls(household.database)
    return one


async def test_every_table_and_each_column_for_a_name_or_a_number_is_accounted_for(database):
    async with database.operator() as scope:
        known = {table.name: table for table in await tables.every(scope) if table.of_accounts}
    lists = [{place.table for place in places.SEARCHED}, places.FOLLOWING, places.REPORTED, places.IMPERSONAL]
    searched = {(place.table, column) for place in places.SEARCHED for column in place.columns}
    personal = {
        f"{table.name}.{column}"
        for table in known.values()
        for column, kind in table.types.items()
        if re.search(r"number|name|phone|caller|target|text|note", column)
        and kind in ("text", "text[]", "jsonb")
        if table.name not in places.REPORTED and (table.name, column) not in searched
    }

    assert sorted(name for names in lists for name in names) == sorted(known), (
        "see knowledge/people/places.py"
    )
    assert personal == {
        # These say whose row it is, and go with it.
        *("calls.number", "bookings.number", "contacts.name", "contact_numbers.number"),
        *("remembered_callers.name", "remembered_callers.number"),
        *("call_list_entries.name", "call_list_entries.number"),
        # The owner's own.
        *("accounts.name", "accounts.phone_number", "owner_numbers.number", "assigned_numbers.number"),
        *("calls.line_number", "bookings.line_number", "call_transfers.list_name", "agent_events.name"),
        *(
            "calendars.name",
            "calendar_connections.username",
            "credentials.name",
            "secrets.name",
            "prices.name",
        ),
        *("mcp_servers.name", "mcp_tools.name", "proposals.target_mark"),
    }


@pytest.mark.parametrize("who", ["202 555 0177", "john zöllner"])
async def test_erasing_leaves_no_trace_of_them_and_all_of_everyone_else(practice, who):
    before = await rows_of(practice.home.database)
    held = await practice.do(people.show, who)
    assert await rows_of(practice.home.database) == before

    done = await practice.do(people.erase, who)

    assert await practice.left() == []
    assert (held.counts["calls"], held.counts["pins"], held.numbers) == (2, 2, [JOHN, MOBILE])
    assert [one.name for one in done.upcoming_bookings] == ["John Zöllner"] * 2
    assert [one.text for one in done.kept_mentions] == [OTHER_JOHN]
    for question, answer in {
        "array_agg(text ORDER BY text) FROM memories": [OTHER_JOHN, "The shop opens at nine."],
        "after FROM document_revisions WHERE kind = 'note' ORDER BY revision DESC": "Buy tea.\n[erased]",
        "prompt FROM policy_snapshots": "Be kind.\n[erased]\n[erased]\nBe brief.",
        "text FROM call_messages WHERE text LIKE '%sent me%'": "[erased] sent me.\nHe is on [erased], I think.",
        "steps -> 1 ->> 'text' FROM plans WHERE objective = 'Close the year'": "Rest",
        "array_agg(name) FROM bookings": ["Ann"],
        "count(*) FROM turns": 2,
        "count(*) FROM calls": 2,
        "count(*) FROM call_list_entries": 1,
    }.items():
        assert await practice.sql(f"SELECT {question}") == answer
    assert (await practice.do(people.show)).is_empty


async def test_the_owner_keeps_or_gives_up_single_mentions(practice):
    ids = {one.text: one.id for one in (await practice.do(people.show)).mentions}
    with pytest.raises(NotFoundError, match="nothing was erased"):
        await practice.do(people.erase, keep=["12345678"])

    await practice.do(
        people.erase, keep=[ids["John Zöllner keeps a quokka as a pet."]], also=[ids[OTHER_JOHN]]
    )

    assert await practice.sql("SELECT array_agg(text) FROM memories WHERE text LIKE '%John%'") == [
        "John Zöllner keeps a quokka as a pet."
    ]


@pytest.mark.parametrize("kept", [False, True])
async def test_an_appointment_that_has_only_their_name_is_exported_and_never_goes_unannounced(practice, kept):
    by_name, maybe = await practice.booked("Zöllner, John", None), await practice.booked("Mr Zöllner", None)
    held = await practice.do(people.show)
    sure, unsure = (next(one for one in held.mentions if one.subject == str(id_)) for id_ in (by_name, maybe))
    keep, also = ([sure.id], [unsure.id]) if kept else ([], [])

    _, data = await practice.exported(keep=keep, also=also)
    done = await practice.do(people.erase, keep=keep, also=also)

    assert any(sure.id in warning and "still ahead" in warning for warning in held.warnings)
    assert "Check-up" in unsure.text
    theirs = ["John Zöllner", "John Zöllner", "Mr Zöllner" if kept else "Zöllner, John"]
    assert sorted(one["name"] for one in data["bookings"]) == theirs
    assert sorted(one.name for one in done.upcoming_bookings) == theirs
    assert await practice.sql("SELECT id FROM bookings WHERE name <> 'Ann'") == (by_name if kept else maybe)


async def test_a_namesake_with_another_number_loses_nothing(practice):
    async with practice.scope() as scope:
        await contacts.create(scope, "John Zöllner", ["+12025550190"])
    theirs = await practice.booked("John Zöllner", "+12025550190")

    await practice.do(people.erase)

    assert await practice.sql("SELECT count(*) FROM memories WHERE text LIKE 'John Z%'") == 1
    assert await practice.sql("SELECT name FROM bookings WHERE id = $1", theirs) == "John Zöllner"
    assert JOHN not in await everything_stored(practice.home.database)


async def test_a_restore_of_an_older_backup_erases_them_again_from_a_log_that_does_not_name_them(
    practice, elsewhere
):
    path = await practice.home.backup(with_keys=True)
    await practice.do(people.erase)
    [written] = practice.home.settings.home.erasures.iterdir()

    await restore(elsewhere.settings, path, erasure_logs=[written])

    assert await practice.left(elsewhere.database) == []
    assert not HIS.search(written.read_text())
    live, restored = await rows_of(practice.home.database), await rows_of(elsewhere.database)
    for table in (
        "document_revisions",
        "plans",
        "call_messages",
        "turns",
        "memories",
        "contacts",
        "inbox_notes",
    ):
        assert restored[table] == live[table]


async def test_a_block_stays_without_the_name_also_after_a_restore(practice, elsewhere):
    await practice.sql("UPDATE contacts SET blocked = true, note = 'quokka' WHERE id = $1", practice.john.id)
    path = await practice.home.backup(with_keys=True)

    done = await practice.do(people.erase)
    await restore(elsewhere.settings, path, erasure_logs=list(practice.home.settings.home.erasures.iterdir()))

    assert any("block" in reason for reason in done.stays)
    for database in (practice.home.database, elsewhere.database):
        assert len(await practice.left(database)) == 2
        async with database.account(practice.home.agent.account_id) as scope:
            kept = await contacts.with_number(scope, JOHN)
        assert (kept.name, kept.blocked, kept.has_pin) == ("[erased]", True, False)


async def test_what_another_left_from_a_shared_landline_is_neither_exported_nor_erased_by_name(practice):
    hers = await practice.called(JOHN, Turn(role="user", text="It is about my wombat."))
    await practice.booked("Bea Low", JOHN, hers)

    page, data = await practice.exported()
    assert "are all taken as theirs" in (await practice.do(people.show)).warnings[-1]
    done = await practice.do(people.erase, "John Zöllner")

    assert not re.search("wombat|Bea", page + json.dumps(data))
    assert any("as Bea Low, so 1 call and 1 booking stay" in reason for reason in done.stays)
    assert (
        await practice.sql("SELECT text FROM turns WHERE session_id = $1", hers) == "It is about my wombat."
    )
    assert "quokka" not in await everything_stored(practice.home.database)
    await practice.booked("Tom Low", JOHN)
    with pytest.raises(RefusedError, match="Several people"):
        await practice.exported()
    assert [one["name"] for one in (await practice.exported(names=["Tom"]))[1]["bookings"]] == ["Tom Low"]


async def test_a_setting_that_names_them_is_reported_and_the_owners_own_number_is_refused(practice):
    await practice.sql(
        "UPDATE lines SET options = jsonb_set(options, '{screening,refused}', $1)", json.dumps([MOBILE])
    )

    done = await practice.do(people.erase)

    assert any("a line's settings" in reason for reason in done.stays)
    with pytest.raises(RefusedError, match="your own number"):
        await practice.do(people.erase, LINE)


async def test_a_live_call_is_ended_first_so_that_its_last_words_go_too(practice, monkeypatch):
    live = await practice.called(JOHN, ended=False)
    with pytest.raises(UnavailableError):
        await practice.do(people.erase)
    assert (await practice.do(people.show)).counts["calls"] == 3

    async def worker():
        async with practice.scope() as scope:
            for entry in (ConfirmedMessage(text="One more quokka."), HUNG_UP):
                await entry.write(scope, live)

    async with asyncio.TaskGroup() as workers:

        async def hang_up(_, call):
            assert call.session_id == live
            workers.create_task(worker())

        monkeypatch.setattr(people.outbound, "hang_up", hang_up)
        monkeypatch.setattr(people, "sip_api", lambda *_: practice.scope())
        done = await practice.do(people.erase)

    assert (done.counts["messages"], await practice.left()) == (2, [])


async def test_cutting_reaches_neither_another_account_nor_the_audit_log(practice):
    key = await practice.sql("SELECT key_digest(id::text) FROM contacts WHERE id = $1", practice.john.id)
    entries = [{"key": key, "detail": {}}, {"key": key, "detail": {"name": True}}]
    async with practice.home.database.account((await new_agent(practice.home.database)).account_id) as scope:
        await scope.connection.execute("SELECT erase_in_rows('contacts', $1)", entries)

    assert await practice.sql("SELECT name FROM contacts WHERE id = $1", practice.john.id) == "John Zöllner"
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await practice.sql("SELECT erase_in_rows('audit_log', $1)", entries)


async def test_the_export_is_readable_and_has_nothing_of_others_and_no_secret(practice):
    async with practice.home.database.operator() as scope:
        await scope.connection.execute("UPDATE accounts SET time_zone = 'Asia/Tokyo'")
    await practice.sql(
        "UPDATE calls SET consent_at = '2020-03-04 23:30Z' WHERE session_id = $1", practice.call
    )

    page, data = await practice.exported()

    for words in (
        *("My &lt;script&gt;quokka&lt;/script&gt; is ill.", "May I?", "Thursday 5 March 2020, 08:30"),
        *("A quokka.", "Check-up", "Rang about the quokka.", "keeps a quokka as a pet", "pills are ready"),
        *("Ask after the quokka.", "Your quokka is due.", "Shall I know you?", "Bill John Zöllner"),
    ):
        assert words in page
    assert not re.search(r"Ann\b|rash|0143|vegan|Staffer|milk|hash|gate code", page + json.dumps(data))
    assert "<script" not in page
    assert data["calls"][0]["consent"] | {"at": None} == {
        "status": "granted", "answer": "granted", "wording": "May I?", "method": "keypad",
        "at": None, "withdrawn_at": None,
    }  # fmt: skip
    with pytest.raises(NotFoundError, match="Nothing is held"):
        await practice.exported("+12025550199")


async def test_the_commands_show_first_erase_only_on_a_yes_and_overwrite_no_file(practice, home, tmp_path):
    to = tmp_path / "john.zip"
    exported = await home.json("person", "export", JOHN, "--to", str(to))
    again = await home.run("person", "export", JOHN, "--to", str(to))
    unasked = await home.run("person", "erase", JOHN)
    assert await practice.left()
    erased = await home.json("person", "erase", JOHN, "--yes")

    assert (exported["counts"]["calls"], to.stat().st_mode & 0o777) == (2, 0o600)
    assert ("exists already" in again.err, "give --yes" in unasked.err) == (True, True)
    assert all(words in unasked.out for words in ("keeps a quokka", OTHER_JOHN, "still ahead"))
    assert (erased["counts"]["calls"], await practice.left()) == (2, [])
