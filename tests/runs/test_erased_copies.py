"""A caller's marker word is read out, summarised, recalled and notified. After an erasure no table has it."""

import asyncio
import json

import pytest

from knowledge import calls, contacts, runs
from knowledge.journal.call_entries import ConfirmedMessage, ConsentGiven, Withdrawal
from knowledge.journal.wrap_up import settle_calls
from tests.rig.models import Calls, Pauses
from tests.rig.notifications import ANN, Office, mail_server
from tests.rig.past import ago, rang, said
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.services import people

MARKER = "quokka"
GIVEN = ConsentGiven(status="granted", wording="May I?", method="keypad", at=ago(hours=1))
OWN_WORDS = "I am going to the opera tomorrow."


async def by_command(office, call):
    async with office.scope() as scope:
        await calls.erase(scope, number=ANN)


async def by_retention(office, call):
    await office.sql("UPDATE sessions SET ended_at = now() - interval '31 days' WHERE id = $1", call)
    await settle_calls(office.database)


async def by_withdrawal(office, call):
    # A message that the caller confirmed needs no consent, so a withdrawal alone would leave it.
    await office.sql("DELETE FROM call_messages")
    await office.write(call, Withdrawal(of=GIVEN, method="keypad"))


async def as_a_person(office, call):
    await people.erase(office.database, office.settings, people.Request(office.agent.account_id, ANN))
    assert await rows_with(office, ANN[2:]) == await rows_with(office, "yarrow") == []


WAYS = {"person": as_a_person, "erase": by_command, "retention": by_retention, "withdrawal": by_withdrawal}


@pytest.fixture
async def office(work):
    office = Office(work.database, work.settings, work.agent)
    await office.add_line(consent="ask", retention_days=30)
    async with office.scope() as scope:
        await contacts.create(scope, "Ann Yarrow", [ANN])
    return office


async def rows_with(office, word):
    return [row for row in (await everything_stored(office.database)).splitlines() if word in row.lower()]


async def all_over(office):
    await eventually(lambda: office.sql("SELECT bool_and(status = 'ended') FROM sessions"))


def last_request(models):
    return json.dumps(models.chats[-1]["messages"]).lower()


@pytest.mark.parametrize("way", WAYS)
async def test_a_marker_that_was_read_out_summarised_recalled_and_notified_is_in_no_table(
    work, office, models, way
):
    await work.tools.allow("delegate", approval=False)
    models.replies.append("Zebulon's quokka is ill.")
    first, second, third = [await work.chat() for _ in range(3)]

    async with mail_server() as mail, work.runner(local_recall_deadline_ms=10_000):
        await office.add(mail.form)
        call = await office.called(GIVEN, said("My quokka is ill."), "It is Zebulon, about my quokka.")
        await eventually(lambda: office.sql("SELECT summary FROM calls"))
        await eventually(lambda: mail.mails)

        await first.show_notices()
        models.replies.extend([Calls("read_messages"), "Zebulon rang about his quokka."])
        await first.say("Any messages?")
        assert MARKER in last_request(models)
        models.replies.append("Enjoy it.")
        await first.say(OWN_WORDS)
        # Whichever of the chat and its subagent asks first.
        task = {"agent": work.agent.name, "brief": "Find out what a quokka eats."}
        models.replies.extend([Calls("delegate", task), "A quokka eats leaves.", "A quokka eats leaves."])
        await first.say("Have someone look into that quokka.")
        [subagent] = await work.runs(kind=runs.Kind.SUBAGENT)
        await work.over(subagent)
        await first.show_notices()
        await all_over(office)

        search = Calls("search_agent_history", {"text": "rang", "channel": "owner_text"})
        models.replies.extend([search, Calls("remember", {"text": "Zebulon has a quokka."}), "Very well."])
        assert MARKER in (await second.say("What did you tell me before?")).question
        await second.say("No.")
        await all_over(office)

        models.replies.append("Tomorrow.")
        await third.say("When is the opera, and who rang about an animal?")
        assert ("going to the opera" in last_request(models), MARKER in last_request(models)) == (True, False)
        await all_over(office)
        assert MARKER in mail.mails[0].get_body(["plain", "html"]).get_content()
        assert len(await rows_with(office, MARKER)) > 10

        await WAYS[way](office, call)

        assert await rows_with(office, MARKER) == await rows_with(office, "zebulon") == []
        models.replies.append("Noon.")
        await first.say("What time is it?")
        await all_over(office)

    assert MARKER not in last_request(models)
    assert [turn.text for turn in (await work.stored(first.id)).turns] == [
        *("Any messages?", "[erased]", OWN_WORDS, "Enjoy it."),
        *("Have someone look into that [erased].", "[erased]", "What time is it?", "Noon."),
    ]
    assert "Enjoy it." in [run.output for run in await work.runs(kind=runs.Kind.CHAT)]
    assert (await work.stored(third.id)).turns[-1].text == "Tomorrow."
    assert way == "person" or (await work.stored(call)).consent.answer == "granted"
    assert list(work.settings.home.spool.iterdir()) == []


async def test_a_reply_that_is_being_written_during_the_erasure_is_not_stored(work, office, models):
    call = await office.called("It is about my quokka.")
    models.replies.extend([Calls("read_messages"), reply := Pauses("A quokka", " is ill, a quokka.")])
    chat = await work.chat()

    async with work.runner():
        asking = asyncio.create_task(chat.say("Any messages?"))
        await eventually(lambda: work.screen.pieces)
        await by_command(office, call)
        reply.goes_on.set()
        run = await asking
        await all_over(office)

    assert (run.status, run.output, await rows_with(office, MARKER)) == ("succeeded", "[erased]", [])


async def test_a_briefing_of_five_callers_loses_the_line_of_the_one_who_is_erased(work, office):
    left = ["It is about my quokka.", "Call me back.", "My wombat is late.", "The boiler leaks.", "Call me."]
    async with office.scope() as scope:
        called = [
            await rang(scope, work.agent, f"+1202555015{n}", ConfirmedMessage(text=text), consent=False)
            for n, text in enumerate(left)
        ]
    async with work.runner():
        run = await work.over(await work.start("Give me my briefing"))

    for n in (0, 1):
        async with office.scope() as scope:
            await calls.erase(scope, session_id=called[n])

    [after] = await work.runs()
    kept = [line for line in run.output.splitlines() if "0150" not in line and "0151" not in line]
    assert len(kept) == len(run.output.splitlines()) - 2
    assert [line for line in after.output.splitlines() if line != "[erased]"] == kept
    assert await rows_with(office, MARKER) == []
