"""A briefing by call, and whoever may pick up."""

import contextlib
import json
from datetime import UTC, datetime

from knowledge import accounts, calls, notices, owner_phone, schedules
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import End
from knowledge.journal.wrap_up import settle_calls
from policy.timing import Timing
from tests.rig.phone import ANN, phone_of
from tests.rig.runs import Work
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.language.briefing_words import WORDS
from voice_agent.language.phrases import ENGLISH
from voice_agent.tools import schedule_checks

MINE, PIN, WRONG = "+12025550177", "48151623", "48151624"
SAID = WORDS["en"]


@contextlib.asynccontextmanager
async def ringing(simulation, text="Give me my briefing", replies=()):
    """In quiet hours, on a line that would ask for consent. Afterwards `phone.run` is the run, which is over."""
    async with phone_of(simulation.home, consent="ask") as phone:
        settings = phone.settings.model_copy(update={"quiet_hours": "00:00-23:59"})
        async with phone.scope() as scope:
            account = await accounts.current(scope)
        await accounts.change(phone.database, account, phone_number=MINE)
        async with phone.scope() as scope:
            await owner_phone.set_pin(scope, PIN)
            session, _ = await calls.begin(scope, phone.line, calls.Direction.INBOUND, ANN)
            for entry in (ConfirmedMessage(text="The okapi got out."), End(reason="hung_up")):
                await entry.write(scope, session.id)
            await scope.run("staging.skip_aftermath", session.id)
            draft = schedules.Draft(brief=text, timing=Timing("UTC", cron="30 7 * * *"))
            await schedule_checks.add(scope, settings, phone.agent, draft, "me", None, datetime.now(UTC))
            await scope.connection.execute("UPDATE schedules SET next_at = now()")
        phone.models.word_seconds = 0.05
        phone.models.replies.extend(replies)
        work = Work(phone.database, settings, phone.agent)
        async with work.runner():
            await phone.answer()
            yield phone
            [run] = await work.runs(kind="call")
            phone.run = await work.over(run)
        await settle_calls(phone.database)
        async with phone.scope() as scope:
            phone.notices = [one.text for one in await notices.recent(scope)]
            phone.unseen = await scope.connection.fetchval(
                "SELECT count(*) FROM inbox_items WHERE state = 'new'"
            )
            await calls.erase(scope, session_id=session.id)
        phone.kept = await everything_stored(phone.database)


async def until_said(phone, line, times=1):
    await eventually(lambda: phone.heard.count(line) >= times)
    await phone.answered()


def told(phone):
    return sum("okapi" in line for line in phone.heard)


async def test_after_the_pin_it_is_read_by_code_and_again_on_request_and_the_call_stores_none_of_it(
    simulation,
):
    async with ringing(simulation) as phone:
        await until_said(phone, SAID.ask_pin)
        before = told(phone)
        await phone.telephone.press(f"{PIN}#")
        await until_said(phone, SAID.again)
        await phone.telephone.press("1")
        await until_said(phone, SAID.again, 2)
        await phone.speak("What else do you know?")
        stored = await phone.dropped()

    assert (before, told(phone), phone.heard[-1], phone.run.status) == (0, 2, ENGLISH.goodbye, "succeeded")
    assert any("from +1, 2 0 2, 5 5 5" in line for line in phone.heard)
    assert not any("Give me" in line for line in phone.heard)
    assert (phone.models.chats, stored.turns, phone.unseen, "okapi" in phone.kept) == ([], [], 1, False)
    assert "okapi" not in stored.call.model_dump_json()
    assert not any("is over" in text for text in phone.notices)


async def test_neither_a_yes_nor_a_wrong_pin_opens_it(simulation):
    async with ringing(simulation) as phone:
        await until_said(phone, SAID.ask_pin)
        await phone.speak("Yes, read it.")
        await until_said(phone, SAID.ask_pin, 2)
        await phone.telephone.press(f"{WRONG}#")
        await until_said(phone, SAID.wrong_pin)
        before = told(phone)
        await phone.telephone.press(f"{PIN}#")
        await until_said(phone, SAID.again)
        stored = await phone.dropped()

    assert (before, told(phone), phone.run.status, stored.channel) == (0, 1, "succeeded", "phone")
    assert [pin in phone.kept + json.dumps(phone.models.chats) for pin in (PIN, WRONG)] == [False, False]


async def test_voicemail_hears_none_of_it_and_it_becomes_a_notice(simulation):
    async with ringing(simulation) as phone:
        await phone.speak("You have reached the voicemail of Sam. Please leave a message after the tone.")
        stored = await phone.dropped()

    assert (told(phone), stored.end_reason, phone.run.status) == (0, "voicemail", "failed")
    assert any("Voicemail answered" in text and "okapi" in text for text in phone.notices)
    assert "okapi" not in phone.kept


async def test_someone_who_says_no_hears_none_of_it(simulation):
    async with ringing(simulation) as phone:
        await until_said(phone, SAID.ask_pin)
        await phone.speak("No, he is not here.")
        await phone.dropped()

    assert (told(phone), phone.run.status, phone.models.chats) == (0, "failed", [])


async def test_a_task_that_calls_reads_its_result_and_not_its_instruction(simulation):
    async with ringing(simulation, "Tell me the weather.", replies=["It will rain."]) as phone:
        await until_said(phone, SAID.ask_pin)
        await phone.telephone.press(f"{PIN}#")
        await until_said(phone, SAID.again)
        await phone.dropped()

    assert (phone.heard[2:-2], phone.run.output, phone.run.status) == (
        ["It will rain."],
        "It will rain.",
        "succeeded",
    )
