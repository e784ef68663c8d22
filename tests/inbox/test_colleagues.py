"""Several people work one inbox."""

import asyncio

import asyncpg
import pytest

from knowledge import booking_changes, calls, changes, inbox, inbox_actions, members
from knowledge.database import Database
from knowledge.journal.entries import End
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from tests.rig.inbox import BEN, CAROL
from tests.rig.notifications import ANN
from tests.rig.waiting import eventually


async def test_of_two_colleagues_who_take_an_item_at_once_the_second_is_told_who_has_it(practice):
    item, sam, kim = await practice.left(), await practice.staff("Sam"), await practice.staff("Kim")

    async with Database(practice.database.url) as other:

        async def someone_waits():
            async with other.operator() as scope:
                return await scope.connection.fetchval(
                    "SELECT count(*) FROM pg_stat_activity"
                    " WHERE datname = current_database() AND wait_event_type = 'Lock'"
                )

        async with practice.scope_of(sam) as scope:
            await inbox_actions.take(scope, item.id, sam)
            second = asyncio.create_task(practice.does(inbox_actions.take, item.id, by=kim))
            await eventually(someone_waits)
        with pytest.raises(RefusedError, match="Sam has already taken"):
            await second

    taken_over = await practice.does(inbox_actions.assign, item.id, kim.member_id, by=kim)
    assert (taken_over.assignee, bool(taken_over.taken_at)) == ("Kim", True)


async def test_the_history_says_who_did_what_and_outlives_them(practice):
    item, sam = await practice.left(), await practice.staff("Sam Okafor")
    await practice.does(inbox_actions.see, item.short_id)
    assert (await practice.does(inbox_actions.assign, item.id, "sam")).taken_at is None
    for _ in range(2):
        await practice.does(inbox_actions.take, item.id, by=sam)
    await practice.does(inbox_actions.note, item.id, " No answer. ", by=sam)
    for _ in range(2):
        assert (await practice.does(inbox_actions.finish, item.id, by=sam)).finished_by == "Sam Okafor"
    with pytest.raises(RefusedError, match="done by Sam Okafor"):
        await practice.does(inbox_actions.take, item.id)
    async with practice.scope() as scope:
        await members.remove(scope, sam.member_id)

    reopened = await practice.does(inbox_actions.reopen, item.id)

    assert (reopened.state, reopened.assignee, reopened.done_at) == ("new", None, None)
    assert [(one.author, one.action, one.text) for one in reopened.history] == [
        ("Owner", "seen", ""),
        ("Owner", "assigned", "Sam Okafor"),
        ("Sam Okafor", "taken", ""),
        ("Sam Okafor", "note", "No answer."),
        ("Sam Okafor", "done", ""),
        ("Owner", "reopened", ""),
    ]


async def test_staff_reach_only_their_own_lines_items_and_no_transcript(practice):
    sam, own = await practice.staff("Sam"), await practice.left("For the desk.")
    await practice.asked("Do you have parking?", caller=CAROL)
    await practice.add_line("+12025550101", consent="ask")
    private = await practice.left("For the doctor alone.", caller=BEN)
    asked = await practice.asked("Are my results in?", caller=BEN)

    async with practice.scope_of(sam) as scope:
        assert [one.text for one in await inbox.page(scope)] == ["Do you have parking?", own.text]
        assert (await inbox.counts(scope)).open == 2
        assert await scope.connection.fetchval("SELECT array_agg(text) FROM call_messages") == [own.text]
        assert await scope.connection.fetchval("SELECT questions_of($1)", asked) == []
    with pytest.raises(NotFoundError):
        await practice.does(inbox_actions.finish, private.id, by=sam)
    with pytest.raises(RefusedError, match="does not work the line"):
        await practice.does(inbox_actions.assign, private.id, "Sam")
    for closed in ("SELECT text FROM turns", "SELECT summary FROM calls", "DELETE FROM inbox_notes"):
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            async with practice.scope_of(sam) as scope:
                await scope.connection.execute(closed)


async def test_staff_see_nothing_of_a_call_on_another_line_that_changed_a_booking_of_theirs(practice):
    sam, booking = await practice.staff("Sam"), await practice.booked(await practice.called(end=None))
    await practice.add_line("+12025550101")
    private = await practice.left("For the doctor alone.", caller=BEN)
    async with practice.scope() as scope:
        moved = booking.model_copy(update={"revision": 1})
        await booking_changes.announce(scope, moved, "moved", private.session_id)

    async with practice.scope_of(sam) as scope:
        assert [(one.reason, one.number) for one in await inbox.page(scope)] == [("moved", ANN)]
        assert await scope.connection.fetchval("SELECT count(*) FROM call_messages") == 0


async def test_staff_follow_a_call_back_to_its_end(practice):
    item, sam = await practice.left(), await practice.staff("Sam")
    async with practice.scope() as scope:
        back, _ = await calls.begin(scope, practice.line, calls.Direction.OUTBOUND, item.number)
        await scope.connection.execute("UPDATE sessions SET status = 'active' WHERE id = $1", back.id)
    rung = await practice.does(inbox_actions.called_back, item.id, back.id, by=sam)
    assert (rung.assignee, rung.history[-1].call.end_reason) == ("Sam", None)
    async with practice.scope_of(sam) as scope:
        before = await changes.marks(scope, for_staff=True)

    await practice.write(back.id, End(reason="busy"))

    async with practice.scope_of(sam) as scope:
        after = await changes.marks(scope, for_staff=True)
        assert (await inbox_actions.show(scope, item.id)).history[-1].call.end_reason == "busy"
    assert (list(after), after != before) == (["inbox"], True)


async def test_an_id_is_given_by_its_start_unless_two_share_that(practice):
    for end in "12":
        item = await practice.left()
        await practice.sql(
            "UPDATE inbox_items SET id = $2 WHERE id = $1", item.id, f"abcd{end}".ljust(32, "0")
        )

    assert (await practice.does(inbox_actions.see, " ABCD2 ")).short_id == "abcd2000"
    with pytest.raises(InvalidInputError, match="Several items"):
        await practice.does(inbox_actions.see, "abcd")
    for wrong in ("", "abc", "abce", "abcd%", "a" * 33):
        with pytest.raises(NotFoundError):
            await practice.does(inbox_actions.see, wrong)
