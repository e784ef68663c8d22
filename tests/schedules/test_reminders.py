from zoneinfo import ZoneInfo

import pytest

from knowledge import schedules
from policy.channels import Channel
from policy.errors import RefusedError
from tests.rig.models import Calls
from tests.rig.tools import called
from voice_agent.conversation import tool_selection
from voice_agent.tools.schedule_checks import bounds

ASKED = "Remind me tomorrow at nine to call the bank."
REMINDER = {"text": "Call the bank.", "at": "tomorrow at nine"}


async def test_a_reminder_needs_no_grant_and_reaches_the_chat_with_no_model_and_no_run(work, diary, models):
    models.replies.extend([Calls("set_reminder", REMINDER), "I will remind you."])
    chat = await work.chat()
    async with work.runner():
        await chat.say(ASKED)
    await diary.sql("UPDATE schedules SET next_at = '2020-03-02T09:00+01'")
    await work.tools.deny("*")
    await diary.fire()
    await chat.show_notices()

    assert "".join(work.screen.pieces) == "I will remind you."
    assert work.screen.lines == [
        ("Notice", "Your reminder for Monday 2 March, at 9 in the morning: Call the bank.")
    ]
    assert (len(models.chats), len(await work.runs())) == (2, 1)


async def test_code_sets_a_reminder_for_the_trial_model(work, diary, models, monkeypatch):
    monkeypatch.setattr(tool_selection, "is_trial", lambda selection: True)
    chat = await work.chat()
    async with work.runner():
        await chat.say(ASKED)
        await chat.say("Hello.")

    [made] = await diary.every()
    assert (made.reminder, made.brief, made.next_at.astimezone(ZoneInfo(made.timing.zone)).hour) == (
        True,
        "call the bank",
        9,
    )
    assert work.screen.pieces[0].startswith("The reminder is set for tomorrow, ")
    [only] = models.chats
    assert "set_reminder" not in [tool["function"]["name"] for tool in only["tools"]]


async def test_a_reminder_is_listed_has_no_run_and_is_the_owners_alone_to_set(work, diary):
    async with work.tools.gate() as gate:
        await called(gate, "set_reminder", **REMINDER)
        assert "the reminder tomorrow, " in (await called(gate, "list_schedules")).result
    for channel in (Channel.PHONE, Channel.SCHEDULED, Channel.SUBAGENT):
        assert not (await work.tools.policy(channel)).offered("set_reminder")

    [made] = await diary.every()
    with pytest.raises(RefusedError, match="nothing to run"):
        async with work.scope() as scope:
            await schedules.run_now(scope, made, made.created_at, bounds(work.settings))


async def test_a_chat_leaves_a_reminder_to_a_live_spoken_conversation(work, diary):
    await diary.add(reminder=True)
    await diary.fire()
    chat = await work.chat()

    async with work.tools.gate():
        assert not await chat.show_notices()
    assert await chat.show_notices()
