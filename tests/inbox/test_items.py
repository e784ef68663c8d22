"""What comes into the inbox, and what leaves it with its call."""

import pytest

from knowledge import booking_changes, bookings, calls, contacts, inbox, inbox_actions, notices, transfers
from knowledge.journal.call_entries import (
    ConfirmedMessage,
    DroppedMessage,
    Progress,
    UnconfirmedMessage,
    Withdrawal,
)
from knowledge.journal.entries import End
from knowledge.journal.transfer_entries import TransferProgress
from knowledge.journal.wrap_up import settle_calls
from knowledge.staging import Staging
from policy.channels import Audience
from policy.errors import RefusedError
from tests.rig.inbox import BEN, CAROL, GIVEN, START, unanswered
from tests.rig.notifications import ANN
from tests.rig.tools import everything_stored
from voice_agent.services import questions

PARKING = "Do you have parking for patients?"


async def ended(practice, session_id):
    await practice.write(session_id, End(reason="hung_up"))
    await settle_calls(practice.database)


async def erase(practice, session_id):
    async with practice.scope() as scope:
        await calls.erase(scope, session_id=session_id)


async def test_a_call_is_missed_only_if_its_caller_was_not_served_and_not_screened_out(practice):
    for end in ("blocked", "withheld_number", "silent_call", "sales_call"):
        await practice.called(end=end, seconds=6)
    await practice.called()
    assert await practice.items() == []

    await practice.called(seconds=6)
    await practice.called(end="no_worker", caller=BEN)
    await practice.called(end="error", caller=CAROL)
    await practice.called(Progress(message_begun=True), caller=None)

    assert [(one.kind, one.caller, one.reason) for one in await practice.items()] == [
        ("missed_call", "a withheld number", "message_begun"),
        ("missed_call", CAROL, "cut_short"),
        ("missed_call", BEN, "turned_away"),
        ("missed_call", ANN, "hung_up"),
    ]


@pytest.mark.parametrize(("left", "kind"), [((), "failed_transfer"), (("Ring me.", "Soon."), "message")])
async def test_a_call_is_one_item_whatever_went_wrong_on_it(practice, left, kind):
    call = await practice.called(end=None)
    async with practice.scope() as scope:
        rung = await transfers.add(scope, call, transfers.Way.CONSOLE, transfers.CONSOLE, "Sam")
    await practice.write(call, TransferProgress(transfer_id=rung.id, outcome="no_answer"), *left)
    await practice.write(call, End(reason="error"))
    await settle_calls(practice.database)

    [item] = await practice.items()
    assert (item.kind, tuple(one.text for one in item.messages)) == (kind, left)


async def test_someone_who_rings_again_and_again_is_one_item_until_it_is_done(practice):
    first = await practice.called(end="no_worker")
    await practice.does(inbox_actions.see, (await practice.items())[0].id)
    for _ in range(2):
        await practice.called(seconds=3)
    [item] = await practice.items()
    assert (item.session_id, item.times, item.state, item.at) == (first, 3, "new", item.repeats[0].at)

    await erase(practice, first)
    [heir] = await practice.items()
    assert (heir.times, heir.at) == (2, item.at)

    await practice.does(inbox_actions.finish, heir.id)
    await practice.called(seconds=3)
    await erase(practice, heir.session_id)
    assert [one.times for one in await practice.items()] == [1]


async def test_an_agent_whose_calls_repeat_each_other_can_be_deleted(practice):
    for _ in range(5):
        await practice.called(end="no_worker")

    await practice.sql("DELETE FROM agents")

    assert await practice.sql("SELECT count(*) FROM inbox_items") == 0


async def test_a_message_that_lands_after_its_call_was_taken_for_lost_replaces_the_missed_call(practice):
    call = await practice.called(end="lost")
    await practice.called(end="no_worker")
    [missed] = await practice.items()

    await practice.write(call, "It was in the spool.")

    assert [(one.id == missed.id, one.kind, one.times) for one in await practice.items()] == [
        (True, "message", 1),
        (False, "missed_call", 1),
    ]


async def test_an_amended_message_keeps_its_item_and_one_that_is_taken_back_has_none(practice):
    draft, whole = UnconfirmedMessage(text="Tuesday"), ConfirmedMessage(text="Tuesday at nine.")
    call = await practice.called(GIVEN, draft, end=None)
    [early] = await practice.items()
    await practice.does(inbox_actions.take, early.id)

    await practice.write(call, whole, DroppedMessage(message_id=draft.id))
    [item] = await practice.items()
    assert (item.id, item.text, item.state, item.assignee) == (early.id, whole.text, "new", "Owner")

    await practice.write(call, DroppedMessage(message_id=whole.id))
    await ended(practice, call)
    assert await practice.items() == []


async def test_a_message_that_came_after_the_item_was_read_is_not_passed_over(practice):
    shown = await practice.left("First.", end=None)
    async with practice.scope() as scope:
        heard = await calls.messages(scope)
    await practice.write(shown.session_id, "Second.")

    async with practice.scope() as scope:
        await calls.mark_read(scope, heard)
    assert (await practice.does(inbox_actions.see, shown.id, as_of=shown.at)).state == "new"
    with pytest.raises(RefusedError, match="come up again"):
        await practice.does(inbox_actions.finish, shown.id, as_of=shown.at)


async def test_a_test_call_leaves_nothing(practice):
    call = await practice.called(GIVEN, "A test.", *unanswered(PARKING), staging=Staging(), end="error")

    assert await practice.sql("SELECT count(*) FROM call_messages WHERE session_id = $1", call) == 1
    assert await practice.sql("SELECT count(*) FROM inbox_items") == 0


async def test_a_booking_comes_up_again_when_its_caller_moves_or_cancels_it(practice):
    call = await practice.called(seconds=8, end=None)
    booking = await practice.booked(call)
    await ended(practice, call)
    [item] = await practice.items()
    assert (item.caller, item.text.split(",")[0]) == ("Ann Lee", "Booked: Check-up")

    for change in ("moved", "cancelled"):
        await practice.does(inbox_actions.take, item.id)
        await practice.does(inbox_actions.finish, item.id)
        call = await practice.called()
        async with practice.scope() as scope:
            if change == "moved":
                await bookings.hold(scope, booking.id, 60, moving_to=START.replace(day=7))
                changed = await bookings.finish_move(scope, booking.id, START.replace(day=7))
            else:
                changed = await bookings.cancel(scope, booking.id)
            await booking_changes.announce(scope, changed, change, call)
            again = await inbox_actions.show(scope, item.id)
        assert (again.reason, again.state, again.assignee, again.session_id) == (change, "new", None, call)
        assert (again.booking.start.day, again.history[-1].action) == (7, "came_up_again")


async def test_a_question_that_is_asked_twice_is_one_item_and_is_done_once_it_is_answered(practice):
    await practice.asked(PARKING, PARKING, seconds=9)
    await practice.asked("Is there parking for patients?", caller=BEN)
    await practice.asked("Do you sell gift vouchers?", PARKING, caller=CAROL)
    both, parking = await practice.items()
    assert (parking.questions, [one.number for one in parking.repeats]) == ([PARKING], [BEN])

    async with practice.scope() as scope:
        most_asked, other = await questions.still_open(scope, practice.agent)
        answer = "There is parking behind the house."
        await questions.answer(scope, practice.agent, most_asked.id, answer, audience=Audience.ANYONE)
        [entry] = await inbox.history(scope, parking.id)
    assert [one.id for one in await practice.items()] == [both.id]
    assert (entry.action, entry.author) == ("answered", "Owner")

    async with practice.scope() as scope:
        await questions.dismiss(scope, practice.agent, other.id)
    assert await practice.items() == []


async def test_a_withdrawal_takes_the_question_and_an_erasure_all_else_with_its_notes(practice):
    call = await practice.called(GIVEN, *unanswered(PARKING), "Ring me.", end=None)
    await practice.booked(call)
    for item in await practice.items():
        await practice.does(inbox_actions.note, item.id, f"zebrafish {item.kind}")

    await practice.write(call, Withdrawal(of=GIVEN, method="keypad"))
    assert {one.kind for one in await practice.items()} == {"message", "booking"}
    stored = await everything_stored(practice.database)
    assert ("zebrafish question" in stored, "zebrafish message" in stored) == (False, True)

    await erase(practice, call)
    await practice.write(call, End(reason="error"))
    await settle_calls(practice.database)
    assert await practice.items() == []
    assert "zebrafish" not in await everything_stored(practice.database)


async def test_a_caller_who_became_a_contact_afterwards_is_named(practice):
    await practice.left()
    async with practice.scope() as scope:
        await contacts.create(scope, "Ann Lee", [ANN])
    async with practice.scope_of(await practice.staff("Sam")) as scope:
        assert [one.caller for one in await inbox.page(scope)] == ["Ann Lee"]


async def test_an_item_that_is_done_takes_its_notices_with_it(practice):
    message, _ = await practice.left(), await practice.left(caller=BEN)
    await practice.booked(message.session_id)
    sam = await practice.staff("Sam")

    for item in await practice.items(number=ANN):
        await practice.does(inbox_actions.finish, item.id, by=sam)

    async with practice.scope() as scope:
        [notice] = await notices.recent(scope, include_read=False, limit=10)
    assert BEN in notice.text
