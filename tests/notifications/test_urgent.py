"""What is urgent, and how it is sent until someone takes it."""

import asyncio
from datetime import timedelta

import pytest

from knowledge import calls, contacts, inbox_actions, lines, notifications, transfers
from knowledge.inbox import Urgency
from knowledge.journal.call_entries import ConfirmedMessage, DroppedMessage
from knowledge.journal.caller_entries import IntakeGiven
from knowledge.journal.entries import End
from knowledge.journal.transfer_entries import TransferProgress
from policy.errors import InvalidInputError, NotFoundError
from policy.intake import Intake, IntakeAnswer, IntakeField
from policy.urgency import FROM_ONE_NUMBER, ON_ONE_LINE, UrgencyRules, wait_after
from tests.rig.inbox import BEN, CAROL, Practice
from tests.rig.notifications import ANN
from voice_agent.notifications import urgent
from voice_agent.notifications.forms import Ntfy
from voice_agent.services import setup, urgency

FLOOD = "The cellar is flooded, it's urgent."


@pytest.fixture
async def office(database, home, agent):
    office = Practice(
        database, home.settings.model_copy(update={"console_url": "https://desk.example"}), agent
    )
    await office.add_line(urgency=UrgencyRules(usual_words=True))
    return office


async def work(office, minutes_later=0):
    """As three runners would, which keep nothing in memory."""
    await office.sql(
        "UPDATE inbox_items SET alert_at = alert_at - $1::interval", timedelta(minutes=minutes_later)
    )
    await asyncio.gather(*(urgent.look(office.database) for _ in range(3)))
    await office.send()


async def change(office, **wanted):
    async with office.scope() as scope:
        line = await lines.get(scope, office.line.id)
    return await urgency.change(
        office.database, office.settings, line, urgency.UrgencyChange(**wanted), operator=True
    )


async def urgent_numbers(office):
    await work(office)
    return sorted(item.number for item in await office.items(urgent=True))


async def test_it_is_sent_at_once_in_place_of_the_message_with_priority_and_a_link(office, chats):
    await office.add(Ntfy(topic="desk", server=chats.url))
    item = await office.left(FLOOD)
    await office.left("Nothing urgent.", caller=BEN)

    await office.send()
    await work(office)

    [(_, usual, normal), (_, headers, sent)] = chats.posts
    assert (normal["title"], usual.get("X-Priority")) == (f"Message from {BEN}", None)
    assert sent["title"] == f"Urgent: message from {ANN}"
    assert (headers["X-Priority"], headers["X-Click"]) == ("max", f"https://desk.example/inbox/{item.id}")
    assert FLOOD in sent["message"]


async def test_it_reaches_a_digests_destination_but_none_for_other_things_or_lines(office, mail):
    first = office.line
    other = await office.add_line("+12025550101")
    await office.add(mail.form, name="digest", events=[], digest_at="18:00")
    await office.add(mail.form, name="accountant", events=["cost", "booking"])
    await office.add(mail.form, name="branch", lines=[other.number])
    office.line = first
    await office.left(FLOOD)

    await work(office)

    assert [(one.destination, one.status) for one in await office.deliveries()] == [("digest", "sent")]
    assert mail.mails[0]["Importance"] == "high"


async def test_it_is_repeated_while_seen_or_assigned_and_again_once_its_taker_lets_go(office, mail):
    await office.add(mail.form)
    item, sam = await office.left(FLOOD), await office.staff("Sam")
    await work(office)
    await work(office, 14)
    assert len(mail.mails) == 1

    await office.does(inbox_actions.see, item.id)
    await office.does(inbox_actions.assign, item.id, "Sam")
    await work(office, 1)
    assert mail.subjects[1:] == [f"Still urgent: message from {ANN}"]

    await office.does(inbox_actions.take, item.id, by=sam)
    await work(office, 600)
    assert len(mail.mails) == 2
    await office.does(inbox_actions.assign, item.id, None, by=sam)
    await work(office)
    assert len(mail.mails) == 3


@pytest.mark.parametrize("way", ["done", "normal", "erased"])
async def test_nothing_more_is_sent_not_even_what_was_queued(office, mail, way):
    await office.add(mail.form)
    item = await office.left(FLOOD)
    await work(office)
    await office.sql("UPDATE inbox_items SET alert_at = now()")
    await urgent.look(office.database)

    if way == "erased":
        async with office.scope() as scope:
            await calls.erase(scope, session_id=item.session_id)
    elif way == "done":
        await office.does(inbox_actions.finish, item.id)
    else:
        await office.does(inbox_actions.set_urgency, item.id, Urgency.NORMAL)
    await work(office, 60)

    assert len(mail.mails) == 1
    assert await office.items(urgent=True) == []


async def test_a_restore_ends_the_repeats(office, mail):
    await office.add(mail.form)
    await office.left(FLOOD)
    await work(office)

    async with office.database.operator() as scope:
        await notifications.halt(scope)
    await work(office, 60)

    assert len(mail.mails) == 1


async def test_staff_can_mark_one_on_a_line_without_rules(office, mail):
    await office.add_line()
    await office.add(mail.form)
    item = await office.left(FLOOD)
    assert await urgent_numbers(office) == []

    await office.does(inbox_actions.set_urgency, item.id, Urgency.URGENT, by=await office.staff("Sam"))
    await work(office)

    assert mail.subjects == [f"Message from {ANN}", f"Urgent: message from {ANN}"]


async def test_many_calls_bring_a_bounded_number_at_once_and_one_repeat_for_all(office, mail):
    await office.add(mail.form, events=[], digest_at="18:00")
    for _ in range(5):
        await office.called(FLOOD)
    await work(office)
    assert len(mail.mails) == FROM_ONE_NUMBER
    for last in range(10, 22):
        await office.called(FLOOD, caller=f"+120255501{last}")
    await work(office)
    assert len(mail.mails) == ON_ONE_LINE

    await work(office, 15)
    await work(office, 14)

    assert mail.subjects[ON_ONE_LINE:] == ["Still urgent: 17 items"]


def test_repeats_slow_down_and_never_stop():
    waits = [wait_after(sent, UrgencyRules()) / timedelta(minutes=1) for sent in (1, 7, 8, 31, 32, 999)]

    assert waits == [15, 15, 60, 60, 1440, 1440]


async def test_a_kind_a_contact_and_an_answer_that_comes_later_each_make_it_urgent(office):
    await office.add_line(intake=Intake(fields=(IntakeField(name="In pain", kind="yes_no"),)))
    async with office.scope() as scope:
        await contacts.create(scope, "Ben Okafor", [BEN])
    await change(office, add={"kinds": ["missed_call"], "contacts": ["ben"], "answers": ["in_pain=Yes"]})
    await office.called("Hello.", caller=BEN)
    await office.called(caller=CAROL, seconds=3)
    later = await office.called("Hello.")
    assert await urgent_numbers(office) == [BEN, CAROL]

    answer = IntakeAnswer(name="In pain", kind="yes_no", value="yes")
    await office.write(later, IntakeGiven(answers=(answer,), confirmed=True))

    assert await urgent_numbers(office) == [ANN, BEN, CAROL]


async def test_an_unanswered_transfer_is_urgent_also_if_a_message_follows(office):
    await change(office, add={"kinds": ["failed_transfer"]})
    await office.called("Ring me.", caller=BEN)
    call = await office.called(end=None)
    async with office.scope() as scope:
        rung = await transfers.add(scope, call, transfers.Way.CONSOLE, transfers.CONSOLE, "Sam")

    await office.write(
        call, TransferProgress(transfer_id=rung.id, outcome="no_answer"), "Ring me.", End(reason="hung_up")
    )

    assert await urgent_numbers(office) == [ANN]


async def test_a_message_that_the_caller_corrects_is_no_longer_urgent(office):
    first = ConfirmedMessage(text=FLOOD)
    session_id = await office.called(first)
    assert await urgent_numbers(office) == [ANN]

    await office.write(session_id, "It is not urgent after all.", DroppedMessage(message_id=first.id))

    assert await urgent_numbers(office) == []


async def test_rules_are_added_and_removed_and_bad_ones_say_what_to_give(office):
    assert (await change(office, add={"words": ["Chest  Pain", "leak", "leak"]})).words == [
        "chest pain",
        "leak",
    ]
    assert (await change(office, remove={"words": ["LEAK"]}, repeat_minutes=5)).words == ["chest pain"]

    with pytest.raises(NotFoundError, match="urgency show"):
        await change(office, remove={"words": ["leak"]})
    for wrong in (
        {"add": {"words": ["leak, flood"]}},
        {"add": {"answers": ["pain=yes"]}},
        {"repeat_minutes": 0},
    ):
        with pytest.raises(InvalidInputError):
            await change(office, **wrong)


@pytest.mark.parametrize("template", setup.templates())
async def test_a_line_from_a_template_knows_the_usual_words(office, template):
    answers = setup.Answers(template, "Lee", number="+12025550102")
    office.line = await setup.set_up(office.database, office.settings, office.agent, answers, operator=True)
    await office.called("It is an emergency.")

    assert await urgent_numbers(office) == [ANN]
