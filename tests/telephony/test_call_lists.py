"""Lists are rung against the real LiveKit with no worker, so each test says how a call ends."""

import asyncio
import csv
import io
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from knowledge import call_lists, call_variables, calls, contacts, jobs, notices
from knowledge.files import call_list_files
from knowledge.journal.call_entries import Progress
from policy.channels import Channel
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from telephony import call_lists as lists
from telephony import outbound
from tests.rig.phone import ANN, phone_of
from tests.rig.runs import Work
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.language.contact_words import vocabulary
from voice_agent.runs import call_lists as runner

BOB, CY = "+12025550144", "+12025550145"
SHEET = f"Name;Phone;Due date;Notes\nAnn;{ANN};Monday;owes money\n=Bob();(202) 555-0144;-1+1;\n"


class Ringing:
    def __init__(self, phone):
        self.phone, self.settings = phone, phone.settings

    async def start(self, *to, objective="Ask.", fields=(), **more):
        request = lists.Request(to, outbound.brief(objective, (), fields), **more)
        async with self.phone.scope() as scope:
            started = await lists.start(
                scope, self.phone.agent, request, self.settings.call_limits, vocabulary()
            )
        self.id = started.id
        return started

    async def step(self):
        """Returns the numbers that are being rung."""
        job = jobs.Job(kind=jobs.Kind.CALL_LISTS, account_id=self.phone.agent.account_id)
        await runner.advance(self.phone.database, self.settings, job)
        return [call.number for call in await self.calls() if call.end_reason is None]

    async def end(self, reason, **result):
        async with self.phone.scope() as scope:
            [call] = await calls.recent(scope, limit=1)
            if reason == "hung_up":
                await Progress(answered_at=call.started_at, result=result).write(scope, call.session_id)
        await self.sql(
            "UPDATE sessions SET status = 'ended', end_reason = $1, ended_at = now() WHERE status <> 'ended'",
            reason,
        )
        return await self.step()

    async def later(self):
        await self.sql("UPDATE call_list_entries SET not_before = now() WHERE not_before IS NOT NULL")
        await self.sql("UPDATE call_lists SET waits_until = now()")
        return await self.step()

    async def sql(self, statement, *arguments):
        async with self.phone.scope() as scope:
            await scope.connection.execute(statement, *arguments)

    async def do(self, action, *arguments):
        async with self.phone.scope() as scope:
            return await action(scope, *arguments)

    async def calls(self):
        return (await self.do(calls.recent))[::-1]

    async def results(self):
        return await self.do(call_lists.results, self.id)

    async def statuses(self):
        return [(row.status, row.tries) for row in (await self.results()).rows]


@pytest.fixture
async def ringing(home, livekit):
    home.variables |= livekit | {"VOICE_AGENT_QUIET_HOURS": "off"}
    async with phone_of(home) as phone:
        yield Ringing(phone)


async def test_each_is_rung_in_turn_and_again_only_if_busy_unanswered_or_on_voicemail(ringing):
    await ringing.start(ANN, BOB, CY, fields=["coming:yes_no"])

    assert [await ringing.step(), await ringing.step()] == [[ANN], [ANN]]
    assert await ringing.end("busy") == [BOB]
    assert await ringing.end("hung_up", coming=True) == [CY]
    assert await ringing.end("declined") == []
    wait = (await ringing.results()).waits_until - datetime.now(UTC)
    assert timedelta(minutes=29) < wait <= timedelta(minutes=30)
    for ending in ("no_answer", "voicemail"):
        assert [await ringing.later(), await ringing.end(ending)] == [[ANN], []]

    results = await ringing.results()
    assert await ringing.statuses() == [("voicemail", 3), ("completed", 1), ("declined", 1)]
    assert (results.state, results.rows[1].result) == ("done", {"coming": True})
    [notice] = await ringing.do(notices.recent)
    assert "1 voicemail, 1 completed, 1 declined" in notice.text


async def test_jobs_that_run_at_once_or_are_cut_off_ring_nobody_twice(ringing, monkeypatch):
    async def killed(*_):
        raise asyncio.CancelledError

    await ringing.start(ANN, BOB, CY)
    await asyncio.gather(*(ringing.step() for _ in range(4)))
    for where in ((outbound, "place"), (call_lists, "note_call")):
        with monkeypatch.context() as patched:
            patched.setattr(*where, killed)
            with pytest.raises(asyncio.CancelledError):
                await ringing.end("hung_up")
        await ringing.step()
    await ringing.end("lost")

    assert [call.number for call in await ringing.calls()] == [ANN, BOB, CY]
    assert await ringing.statuses() == [("completed", 1), ("completed", 1), ("failed", 1)]


async def test_a_call_that_no_worker_took_is_no_try_and_a_failed_line_pauses_the_list(ringing):
    await ringing.start(ANN, BOB)
    await ringing.step()
    await ringing.do(
        calls.close_unconnected, (await ringing.calls())[0].session_id, "no_worker", "None runs."
    )

    assert (await ringing.step(), await ringing.statuses()) == ([], [("waiting", 0)] * 2)
    assert [await ringing.later(), await ringing.end("trunk_failure")] == [[ANN], []]
    assert (await ringing.results()).state == "paused"


async def test_it_waits_out_quiet_hours_and_the_daily_limits_and_says_until_when(ringing):
    usual, now = ringing.settings, await ringing.do(lists.local_now)
    until = (now + timedelta(hours=1)).replace(second=0, microsecond=0)
    quiet = f"{now - timedelta(hours=1):%H:%M}-{until:%H:%M}"
    ringing.settings = usual.model_copy(update={"quiet_hours": quiet})
    started = await ringing.start(ANN, BOB, CY)

    assert f"It waits until {until:%H:%M}" in call_list_files.progress(started, now.tzinfo)
    assert (await ringing.later(), (await ringing.results()).waits_until) == ([], until)
    ringing.settings = usual.model_copy(update={"daily_dials": 2, "daily_dials_per_number": 1})
    assert [await ringing.later(), await ringing.end("busy"), await ringing.end("hung_up")] == [
        [ANN],
        [BOB],
        [],
    ]
    results = await ringing.results()
    assert "Today's 2 dials" in results.reason
    assert results.waits_until.astimezone(now.tzinfo).date() == now.date() + timedelta(1)
    ringing.settings = usual.model_copy(update={"daily_dials_per_number": 1})
    assert [await ringing.later(), await ringing.end("hung_up")] == [[CY], []]
    assert (await ringing.results()).rows[0].not_before == results.waits_until
    assert [call.number for call in await ringing.calls()] == [ANN, BOB, CY]


async def test_a_paused_or_cancelled_list_rings_nobody_and_a_block_holds_at_once(ringing):
    await ringing.start(ANN, BOB, CY, "+12025550146")
    with pytest.raises(RefusedError, match="same people"):
        await ringing.start(ANN, BOB, CY, "+12025550146")
    await ringing.step()
    await ringing.do(lists.pause, ringing.id)
    assert await ringing.end("hung_up") == []
    await ringing.phone.add_contact("Bob", BOB, blocked=True)
    await ringing.do(lists.resume, ringing.id, ringing.settings.call_limits)
    assert [await ringing.step(), await ringing.step()] == [[], [CY]]
    await ringing.do(lists.cancel, ringing.id)

    assert [await ringing.end("busy"), await ringing.later()] == [[], []]
    assert await ringing.statuses() == [("completed", 1), ("refused", 0), ("busy", 1), ("cancelled", 0)]
    with pytest.raises(RefusedError, match="is cancelled"):
        await ringing.do(lists.resume, ringing.id, ringing.settings.call_limits)


async def test_an_agents_list_pauses_when_its_grant_is_taken_away(ringing):
    await ringing.phone.tools.allow("start_call_list")
    await ringing.start(ANN, BOB, granted_on=Channel.OWNER_TEXT)
    assert await ringing.step() == [ANN]
    await ringing.phone.tools.deny("start_call_list")

    assert await ringing.end("hung_up") == []
    assert "start_call_list is now denied" in (await ringing.results()).reason


async def test_a_call_gets_its_own_rows_variables_and_the_csv_keeps_text_as_text(ringing):
    await ringing.start(objective="Remind {{name}} of {{due_date}}.", file=SHEET, fields=["coming:yes_no"])
    await ringing.step()
    [call] = await ringing.calls()
    assert await ringing.do(call_variables.of, call.session_id) == {"name": "Ann", "due_date": "Monday"}
    assert call.brief.facts == ("You are ringing {{name}}.",)
    assert "owes money" not in await everything_stored(ringing.phone.database)
    await ringing.end("hung_up", coming=False)

    written = call_list_files.as_csv(await ringing.results(), ZoneInfo("UTC")).removeprefix("\ufeff")
    rows = [
        (r["name"], r["number"], r["due_date"], r["coming"]) for r in csv.DictReader(io.StringIO(written))
    ]
    assert rows == [("Ann", f"'{ANN}", "Monday", "no"), ("'=Bob()", f"'{BOB}", "'-1+1", "unknown")]


@pytest.mark.parametrize("order", ["1042", "#1042"])
async def test_a_figure_beside_the_only_other_column_is_a_variable_and_no_extension(ringing, order):
    await ringing.start(objective="Ask about {{order}}.", file=f"Phone,Order\n{ANN},{order}\n")

    assert [row.variables for row in (await ringing.results()).rows] == [{"order": order}]


@pytest.mark.parametrize(
    ("to", "file", "problem"),
    [
        ((), None, "this has 0"),
        (("the plumber",), None, "Do you mean Plumber Joe"),
        ((), f"phone,day\n{ANN},Monday\n{BOB},\n", r"Line 3: .* no value for \{\{day\}\}"),
        ((), f"phone,day\n{ANN},#12\n{BOB},#N/A\n", "rung. Line 3: #N/A is a spreadsheet's error"),
        ((), f"name,phone,day\n#BEZUG!,{ANN},Monday\nBob,{BOB},#DIV/0!\n", "#BEZUG! is .* #DIV/0! is"),
        ((), f"name,phone,day\nAnn,,Monday\nBob,{BOB},Friday", "Line 2: It has no number"),
        ((), f"phone,day\n{ANN},Monday\n{ANN},Friday\n", "Line 3: .* twice"),
        ((), "phone,day\n+442079460958,Monday\n", "Line 2: .* does not dial"),
    ],
)
async def test_a_list_with_a_fault_is_refused_whole_and_names_its_line(ringing, to, file, problem):
    await ringing.phone.add_contact("Plumber Joe", CY)
    with pytest.raises(InvalidInputError, match=problem):
        await ringing.start(*to, objective="Ask about {{day}}.", file=file)
    assert await ringing.do(call_lists.recent, 1) == []


async def test_a_column_of_words_is_not_taken_for_names(ringing):
    started = await ringing.start(objective="{{day}}", file=f"phone,day\n{ANN},Monday\n{BOB},Friday\n")
    assert [(row.name, row.variables["day"]) for row in started.rows] == [(None, "Monday"), (None, "Friday")]


async def test_erasing_calls_erases_their_rows_and_at_last_the_objective(ringing):
    await ringing.start(objective="Ask about the narwhal on {{due_date}}.", file=SHEET)
    await ringing.step()
    await ringing.end("busy")
    async with ringing.phone.scope() as scope:
        await calls.erase(scope, number=ANN)
    assert "Monday" not in await everything_stored(ringing.phone.database)
    assert [await ringing.end("hung_up"), await ringing.later()] == [[], []]
    assert "narwhal" in (await ringing.results()).brief.objective
    async with ringing.phone.scope() as scope:
        await calls.erase(scope, number=BOB)

    assert "narwhal" not in await everything_stored(ringing.phone.database)
    assert [await ringing.do(call_lists.erase, [number]) for number in (ANN, BOB)] == [1, 1]
    assert await ringing.do(call_lists.recent, 1) == []


async def test_a_command_never_dials_a_guess(ringing):
    await ringing.do(contacts.create, "Luigis", [ANN], "pizza")
    for said in ("Luigi's restaurant", "pizza", "Luijis"):
        with pytest.raises(NotFoundError, match=r"Do you mean Luigis \(\+12025550143\)"):
            await ringing.phone.place(said, vocabulary=vocabulary())
    assert await ringing.calls() == []


async def test_the_runner_takes_a_list_up_through_the_queue_and_another_goes_on_with_it(ringing):
    async def rung():
        return [call.number for call in await ringing.calls()]

    async def has_rung(number):
        return number in await rung()

    work = Work(ringing.phone.database, ringing.settings, ringing.phone.agent)
    await ringing.start(ANN, BOB)
    for number in (ANN, BOB):
        async with work.runner():
            await eventually(partial(has_rung, number))
        await ringing.sql("UPDATE sessions SET status = 'ended', end_reason = 'declined', ended_at = now()")

    assert await rung() == [ANN, BOB]
