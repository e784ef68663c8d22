"""What a conversation made of a call is erased with it, and nothing else is."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from knowledge import calls, readings
from knowledge.database import Database
from knowledge.journal.call_entries import ConfirmedMessage, ConsentGiven, Withdrawal
from knowledge.journal.entries import End, Failure, ToolEvent
from knowledge.journal.reading_entries import Read
from knowledge.migrate import migrate
from tests.rig.first_release import as_the_first_release_left_it
from tests.rig.past import ago, rang, said, talked
from tests.rig.tools import everything_stored

ANN = "+12025550143"
MESSAGE = "This is Zebulon. Please call me back tomorrow about the quokka and its rash."


class Past:
    def __init__(self, database, agent):
        self.database, self.agent = database, agent

    def scope(self):
        return self.database.account(self.agent.account_id)

    async def rang(self, text=MESSAGE, number=ANN, consent=True):
        async with self.scope() as scope:
            return await rang(scope, self.agent, number, ConfirmedMessage(text=text), consent=consent)

    async def talked(self, *entries):
        async with self.scope() as scope:
            return await talked(scope, self.agent, *entries, End(reason="hung_up"))

    async def write(self, session, *entries):
        async with self.scope() as scope:
            for entry in entries:
                await entry.write(scope, session)

    async def erase(self, call):
        async with self.scope() as scope:
            await calls.erase(scope, session_id=call)

    async def turns(self, session):
        async with self.scope() as scope:
            return [row["text"] for row in await scope.records("journal.turns", session)]

    async def holds(self, word):
        return word in (await everything_stored(self.database)).lower()


@pytest.fixture
def past(database, agent):
    return Past(database, agent)


def later(**length):
    return datetime.now(UTC) + timedelta(**length)


def read_out(call):
    return said("Any messages?"), Read(sources=[call]), said("Zebulon rang about a quokka.", "agent")


@pytest.mark.parametrize(
    ("role", "minutes", "text", "left"),
    [
        ("agent", 1, "He is worried about his pet.", "[erased]"),
        ("user", 1, "Remind me tomorrow to call my mother back, please.", None),
        ("user", 1, "What is a quokka?", "What is a [erased]?"),
        ("user", 1, "So Zebulon has a sick quokka.", "[erased]"),
        ("user", 60, "Is 202 555 0143 a mobile?", "[erased]"),
        ("user", 60, "Did I ring ZEBULON?", "Did I ring [erased]?"),
        ("user", 60, "I saw a quokka at the zoo.", None),
        ("agent", 60, "Paris is the capital of France.", None),
        ("agent", 60, "It has a rash.", "It has a [erased]."),
    ],
)
async def test_a_later_turn_loses_what_it_has_from_the_call(past, role, minutes, text, left):
    call = await past.rang()
    session = await past.talked(*read_out(call), said(text, role, at=later(minutes=minutes)))

    await past.erase(call)

    assert await past.turns(session) == ["Any messages?", "[erased]", left or text]


RECIPE = "Mix milk, flour and two eggs, and fry it in butter."


@pytest.mark.parametrize(
    ("asked", "erased"),
    [
        (["Give me a recipe for pancakes."], [False]),
        (["That's all, now a recipe."], [False]),
        (["Gib mir ein Rezept für Pfannkuchen."], [False]),
        (["What did he want?", "Is it serious?", "Translate that into French."], [True, True, True]),
        (["Was wollte er?"], [True]),
        (["¿Qué quería?"], [True]),
        (["Did he seem upset?", "A recipe for pancakes, please.", "Why?"], [True, False, False]),
        (["How do I make pancakes?", "What did he want again?", "Why?"], [False, True, True]),
        (["How do I make pancakes?", "Who was the caller?"], [False, True]),
    ],
)
async def test_a_reply_goes_when_the_owner_asked_about_the_call_and_stays_when_they_moved_on(
    past, asked, erased
):
    call = await past.rang(f"{MESSAGE} It ate flour, milk and butter at my house.")
    session = await past.talked(*read_out(call))
    for question in asked:
        await past.write(session, said(question), said(RECIPE, "agent"))

    await past.erase(call)

    left = (await past.turns(session))[2:]
    assert left[::2] == asked
    assert [text == "[erased]" for text in left[1::2]] == erased
    assert all(text == "[erased]" or "erased" not in text for text in left)


async def test_an_announcement_does_not_take_the_reply_before_it_along(past):
    call = await past.rang()
    session = await past.talked(
        said("A recipe, please."), said(RECIPE, "agent"), Read(sources=[call]), said("He answered.", "agent")
    )

    await past.erase(call)

    assert await past.turns(session) == ["A recipe, please.", RECIPE, "[erased]"]


async def test_a_reply_about_several_callers_keeps_what_is_plainly_about_the_others(past):
    call, other = await past.rang(), await past.rang("The wombat is ready.", "+12025550144")
    reply = "Zebulon rang. His pet is ill.\nThe wombat is ready. So is a wombat for the quokka."
    session = await past.talked(Read(sources=[call, other]), said(reply, "agent"))

    await past.erase(call)
    assert await past.turns(session) == ["[erased]\nThe wombat is ready. [erased]"]
    await past.erase(other)
    assert await past.turns(session) == ["[erased]"]


async def test_another_callers_message_and_what_came_before_the_reading_stay(past):
    call, other = await past.rang(), await past.rang("The wombat is ready.", "+12025550144")
    session = await past.talked(said("Hello.", "agent"), *read_out(call))
    untouched = await past.talked(Read(sources=[other]), said("The wombat is ready.", "agent"))
    async with past.scope() as scope:
        assert await readings.conversations(scope, [call]) == [session]

    await past.erase(call)

    assert await past.turns(session) == ["Hello.", "Any messages?", "[erased]"]
    assert await past.turns(untouched) == ["The wombat is ready."]


@pytest.mark.parametrize("landed", [0, 2, 3])
async def test_what_lands_from_a_spool_after_the_erasure_is_erased(past, landed):
    call = await past.rang()
    entries = [
        *read_out(call),
        said("A quokka!"),
        ToolEvent(tool="remember", status="ok", reason="granted", arguments='{"text": "quokka"}'),
        Failure(stage="llm", message="It refused 'quokka'."),
    ]
    session = await past.talked(*entries[:landed])

    await past.erase(call)
    await past.write(session, *entries, End(reason="lost"))

    assert not await past.holds("quokka")


async def test_a_message_that_outlives_a_withdrawal_can_be_read_out_and_erased_later(past):
    call = await past.rang()
    given = ConsentGiven(status="granted", wording="May I?", method="keypad", at=ago(hours=1))
    await past.write(call, Withdrawal(of=given, method="keypad"))
    session = await past.talked(
        Read(sources=[call], at=later(seconds=5)), said("A quokka.", "agent", at=later(seconds=6))
    )
    assert await past.turns(session) == ["A quokka."]

    await past.erase(call)

    assert not await past.holds("quokka")


async def test_a_call_that_passed_a_message_on_can_expire_together_with_it(past):
    first, second = await past.rang(), await past.rang("Nothing.", "+12025550144")
    async with past.scope() as scope:
        await readings.note(scope, second, [first])
        await scope.connection.execute("UPDATE calls SET retention_days = 1, summary = 'A quokka.'")
        await scope.connection.execute("UPDATE sessions SET ended_at = now() - interval '2 days'")
        await scope.run("calls.expire")

    assert not await past.holds("quokka")


async def test_a_lists_objective_goes_with_the_last_of_its_calls(past):
    first, second = await past.rang("Yes."), await past.rang("No.", "+12025550144")
    async with past.scope() as scope:
        await scope.connection.execute(
            "WITH list AS (INSERT INTO call_lists (agent_id, line, brief, most_tries, retry_minutes)"
            """ VALUES ($1, '', '{"objective": "Ask about the quokka."}', 1, 1) RETURNING id)"""
            " INSERT INTO call_list_entries (list_id, position, number, state, session_id)"
            " SELECT id, 1, number, 'done', session_id FROM list, calls",
            past.agent.id,
        )

    await past.erase(first)
    assert await past.holds("quokka")
    await past.erase(second)
    assert not await past.holds("quokka")


@pytest.mark.parametrize(("consent", "answer"), [(True, "granted"), (False, "declined")])
async def test_an_erasure_leaves_the_proof_of_what_the_caller_answered(past, consent, answer):
    call = await past.rang(consent=consent)

    await past.erase(call)

    async with past.scope() as scope:
        record = (await calls.get(scope, call)).consent
    assert (record.status, record.answer, record.wording) == ("erased", answer, "May I?")


async def test_nothing_is_learned_from_a_read_out_message(learner):
    past = Past(learner.work.database, learner.agent)
    session = await past.talked(*read_out(await past.rang()))

    assert [one.text for one in await learner.records(session)] == ["Any messages?"]


async def test_copies_from_before_there_were_readings_leave_recall_and_are_erased_by_their_words(cluster):
    async with Database(await cluster.create("template0")) as database:
        await as_the_first_release_left_it(database)
        async with database.operator() as scope:
            sql = scope.connection
            call, account = await sql.fetchrow("SELECT session_id, account_id FROM calls LIMIT 1")
            await sql.execute("UPDATE call_messages SET text = $1", MESSAGE)
            await sql.execute("UPDATE calls SET number = $1", ANN)
            sessions = {
                uuid4(): text
                for text in (
                    "A quokka.",
                    "You heard that Zebulon's quokka has a rash.",
                    "Nettles give a rash.",
                    "Ann's number is +1 202 555 0143.",
                )
            }
            for session, text in sessions.items():
                await sql.execute(
                    "INSERT INTO sessions (id, account_id, agent_id, channel, started_at)"
                    " SELECT $1, account_id, agent_id, 'owner_voice', now() FROM sessions WHERE id = $2",
                    *(session, call),
                )
                await sql.execute(
                    "INSERT INTO turns VALUES ($1, $2, 't', now(), 'agent', $3, false, false, '{}', '{}')",
                    *(account, session, text),
                )
            await sql.execute(
                "INSERT INTO tool_events VALUES ($1, $2, 'e', now(), 'read_messages', 'ok', '')",
                *(account, next(iter(sessions))),
            )
            for second, role, text in ((1, "user", "A recipe for pancakes?"), (2, "agent", RECIPE)):
                await sql.execute(
                    "INSERT INTO turns VALUES ($1, $2, $3, $4, $3, $5, false, false, '{}', '{}')",
                    *(account, next(iter(sessions)), role, later(seconds=second), text),
                )

        await migrate(database)

        async with database.account(account) as scope:
            recallable = [
                row["text"] for row in await scope.records("recall.unindexed_turns", list(sessions))
            ]
            await calls.erase(scope, session_id=call)
            left = [(await scope.records("journal.turns", one))[0]["text"] for one in sessions]
            last = (await scope.records("journal.turns", next(iter(sessions))))[-1]["text"]
    assert ("A quokka." in recallable, RECIPE in recallable, last) == (False, True, RECIPE)
    assert left == ["[erased]", "[erased]", *list(sessions.values())[2:]]
