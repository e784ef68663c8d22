from datetime import UTC, datetime, timedelta

import pytest

from knowledge import calls, contacts, grants, lines, runs
from knowledge.calls import Planned
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.sessions import EndReason
from policy.channels import Channel
from policy.errors import RefusedError, VoiceAgentError
from policy.tools import Effect, Grant
from tests.rig.models import Calls
from tests.rig.phone import ANN
from tests.rig.tools import called
from tests.rig.waiting import eventually
from voice_agent.conversation.join import join, open_recorder
from voice_agent.conversation.owners_phone import OwnersPhone
from voice_agent.runs.scheduled_call import ring

REMINDER = {"wording": "Take the cake out.", "at": "tomorrow at nine"}


async def test_a_chat_schedules_a_call_after_a_yes_and_revoking_the_grant_stops_it(work, diary, models):
    await diary.with_a_phone()
    await work.tools.allow("schedule_call")
    models.replies.extend([Calls("schedule_call", REMINDER), "Done."])
    chat = await work.chat()

    async with work.runner():
        question = (await chat.say("Ring me tomorrow at nine.")).question
        assert await diary.every() == []
        await chat.say("Yes.")
        await work.tools.deny("schedule_call")
        await diary.sql("UPDATE schedules SET next_at = now()")
        [notice] = await eventually(diary.notices)

    assert question.startswith("I will ring you on +1, 2 0 2, 5 5 5, 0 1 4 3, tomorrow, ")
    assert question.endswith(
        "at 9 in the morning. Whoever answers will hear this: Take the cake out. Shall I go ahead?"
    )
    assert "schedule_call is now denied" in notice
    assert notice.endswith("It was to say: Take the cake out.")
    assert await diary.sql("SELECT count(*) FROM calls") == 0


async def test_a_call_that_cannot_be_made_is_refused_before_the_owner_is_asked(work, diary):
    await work.tools.allow("schedule_call")
    async with work.tools.gate() as gate:
        assert "account set --phone" in (await called(gate, "schedule_call", **REMINDER)).result
        await diary.with_a_phone()
        for changed, told in [
            ({"to": "+12025550199", "at": "tomorrow 22:00"}, "quiet hours"),
            ({"to": "+12025550199", "at": "", "cron": "0 9,23 1 * *"}, "quiet hours"),
            ({"at": "", "cron": "0 9-17 * * *"}, "DIALS_PER_NUMBER"),
            ({"to": "911"}, "emergency"),
            ({"to": "+4930123456"}, "does not dial +49"),
            ({"wording": "Give me my briefing."}, "Use schedule_briefing"),
            ({"wording": " "}, "wording is empty"),
            ({"time_zone": "Mars/Olympus"}, "not the name of a time zone"),
        ]:
            assert told in (await called(gate, "schedule_call", **REMINDER | changed)).result

    assert (await work.tools.approvals(pending_only=False), await diary.every()) == ([], [])


async def test_no_grant_schedules_a_call_without_a_yes(work, diary):
    await diary.with_a_phone()
    await diary.sql(
        "INSERT INTO grants (agent_id, channel, tool, effect, approval)"
        " SELECT id, 'owner_voice', 'schedule_call', 'allow', false FROM agents"
    )
    async with work.tools.gate(approval_seconds=0.1) as gate:
        call = await called(gate, "schedule_call", **REMINDER)

    assert call.status in ("failed", "expired")
    assert await diary.every() == []


async def test_an_agent_schedules_a_task_once_and_lists_and_cancels_only_its_own(work, diary, models):
    other = await work.colleague("Scout", models)
    by_default = await work.tools.policy()
    assert (by_default.offered("schedule_task"), by_default.offered("cancel_schedule").approval) == (
        None,
        True,
    )
    for tool in ("schedule_task", "cancel_schedule"):
        for one in (work, other):
            await one.tools.allow(tool, approval=False)

    async with work.tools.gate() as gate, other.tools.gate() as others_gate:
        for _ in range(2):
            await called(gate, "schedule_task", task="Read the {news}.", cron="0 7 * * 1-5")
        [made] = await diary.every()
        assert made.timing.zone == "Europe/Berlin"
        assert (
            f"Id {made.handle}: the task at 7 in the morning" in (await called(gate, "list_schedules")).result
        )
        assert (await called(others_gate, "list_schedules")).result == "Nothing is scheduled."
        assert (await called(others_gate, "cancel_schedule", id=made.handle)).status == "invalid"
        assert (await called(gate, "cancel_schedule", id=made.handle)).status == "ok"

    assert await diary.every() == []


async def test_a_late_call_is_a_notice_with_its_words_though_no_runner_takes_its_run(work, diary):
    await diary.add(due_in=-901, brief="Take the cake out.", call=Planned(number=ANN))

    for _ in range(3):
        await diary.fire()

    [notice] = await diary.notices()
    assert "within 15 minutes" in notice
    assert notice.endswith("Take the cake out.")


async def test_a_dial_keeps_the_caps_and_a_second_attempt_follows_the_first_ones_call(work, diary):
    await diary.with_a_phone()
    for _ in range(2):
        await diary.add(call=Planned(number=ANN))
    await diary.fire()
    dialled, capped = await work.runs()
    async with work.scope() as scope:
        [line] = await lines.every(scope)
        await calls.begin(scope, line, calls.Direction.OUTBOUND, ANN, request_key=f"run {dialled.id}")
    await diary.sql("UPDATE sessions SET status = 'ended', end_reason = 'no_answer', ended_at = now()")
    settings = work.settings.model_copy(update={"quiet_hours": "off", "daily_dials_per_number": 1})
    late = capped.model_copy(update={"due_at": datetime.now(UTC) - timedelta(minutes=16)})

    for run, told in (
        (dialled, "Nobody answered"),
        (capped, "has had its 1 dials"),
        (late, "within 15 minutes"),
    ):
        with pytest.raises(VoiceAgentError, match=told):
            await ring(work.database, settings, run)

    assert await diary.sql("SELECT count(*) FROM sessions WHERE end_reason <> 'refused'") == 1


async def test_a_chat_has_both_phone_tools_and_a_background_run_only_dials_where_granted(work, diary):
    await diary.with_a_phone()
    async with work.scope() as scope:
        session, _ = await calls.begin(scope, (await lines.every(scope))[0], calls.Direction.INBOUND, ANN)
        await ConfirmedMessage(text="Ring back.").write(scope, session.id)

    async def offered(kind):
        async with work.scope() as scope:
            run = await runs.create(scope, work.agent, kind, "Do it.", timeout_seconds=60)
            _, session = await runs.claim(scope, run.id)
        recorder = open_recorder(work.database, session, work.settings)
        tools = await OwnersPhone(work.database, work.settings, session).tools()
        joined = await join(work.database, recorder, work.settings, tools)
        await joined.aclose()
        await recorder.close(EndReason.DONE)
        return [tool.name for tool in tools if joined.gate.offers(tool.name)]

    await work.tools.allow("place_call")
    assert await offered(runs.Kind.CHAT) == ["place_call", "read_messages", "update_inbox", "call_back"]
    assert await offered(runs.Kind.MANUAL) == []
    await work.tools.allow("place_call", [runs.Kind.MANUAL.channel])
    assert await offered(runs.Kind.MANUAL) == ["place_call"]


async def test_no_grant_lifts_the_approval_of_a_scheduled_call(work):
    with pytest.raises(RefusedError, match="always needs your yes"):
        await work.tools.allow("schedule_call", approval=False)
    async with work.scope() as scope:
        await grants.put(
            scope, work.agent.id, [Grant("schedule_call", Channel.OWNER_VOICE, Effect.ALLOW, False)]
        )

    assert (await work.tools.policy()).offered("schedule_call").approval


async def test_a_call_is_scheduled_for_a_contact_by_their_note_and_read_back_by_name(work, diary, models):
    await diary.with_a_phone()
    async with work.scope() as scope:
        await contacts.create(scope, "Joe Baker", ["+12025550199"], "plumber")
    await work.tools.allow("schedule_call")
    models.replies.append(Calls("schedule_call", REMINDER | {"to": "the plumber"}))
    chat = await work.chat()

    async with work.runner():
        question = (await chat.say("Ring the plumber tomorrow at nine.")).question

    assert question.startswith("I will ring Joe Baker")
