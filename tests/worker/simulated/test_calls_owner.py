"""The owner rings their own line."""

import asyncio
import json

import asyncpg
import pytest

from knowledge import calls, grants, memories, notices, owner_phone, schedules
from knowledge.journal import wrap_up
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import End, Turn
from knowledge.model_choices import Stage
from policy.channels import Channel
from policy.tools import Effect, Grant
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.language.phrases import ENGLISH, GERMAN

MINE, PIN, WRONG = "+12025550177", "48151623", "48151624"


async def prepare(phone, *messages):
    async with phone.scope() as scope:
        await owner_phone.set_numbers(scope, [MINE])
        await owner_phone.set_pin(scope, PIN)
        for text in messages:
            session, _ = await calls.begin(scope, phone.line, calls.Direction.INBOUND, ANN)
            for entry in (ConfirmedMessage(text=text), End(reason="hung_up")):
                await entry.write(scope, session.id)
            await scope.run("staging.skip_aftermath", session.id)


async def ring_as_owner(phone, *before):
    await phone.call(MINE)
    for keys in (*before, f"{PIN}#"):
        await phone.press(keys)


async def noticed(phone):
    await wrap_up.settle_calls(phone.database)
    async with phone.scope() as scope:
        return [notice.text for notice in await notices.recent(scope)]


async def test_the_pin_opens_the_owners_memories_but_nothing_sensitive_and_goes_nowhere(simulation):
    async with phone_of(simulation.home, consent="ask") as phone:
        await prepare(phone)
        async with phone.scope() as scope:
            await memories.add(scope, phone.agent, "The door code is okapi.")
            await memories.add(scope, phone.agent, "The safe door code is tapir.", sensitivity="sensitive")
            await memories.add(scope, phone.agent, "I have gout.", sensitivity="sensitive", category="user")
            await grants.put(
                scope, phone.agent.id, [Grant("schedule_task", Channel.OWNER_VOICE, Effect.ALLOW)]
            )
        await phone.call(MINE)
        await phone.press("1#")
        await phone.say("What is the door code?", "I do not know.")
        before = json.dumps(phone.models.chats)
        await phone.press(f"{WRONG}#")
        await phone.telephone.press(PIN[:4])
        await asyncio.sleep(3)
        await phone.press(f"{PIN[4:]}#")
        await phone.say(
            "What is the door code?",
            Calls("search_memories", {"query": "door code"}),
            Calls("list_memories"),
            "Here.",
        )
        stored = await phone.hang_up()
        everything = (
            await everything_stored(phone.database) + (simulation.home.folder / "worker.out").read_text()
        )

        assert await noticed(phone) == []
    after = json.dumps(phone.models.chats)
    assert ["okapi" in before, *(word in after for word in ("okapi", "tapir", "gout"))] == [
        False,
        True,
        False,
        False,
    ]
    assert [pin in after + everything for pin in (PIN, WRONG)] == [False, False]
    assert "[keypad]" not in after
    assert (stored.channel, stored.call.by_owner, stored.call.verified) == ("owner_phone", True, False)
    assert [event.status for event in stored.tool_events] == ["ok", "denied"]
    assert {tool.name for tool in stored.policy_snapshots[-1].policy.tools} == {
        *(
            "read_messages",
            "update_inbox",
            "list_bookings",
            "get_briefing",
            "set_reminder",
            "list_schedules",
            "cancel_schedule",
            "get_time",
            "end_conversation",
        ),
        *(
            "search_memories",
            "search_documents",
            "remember",
            "correct_memory",
            "forget_memory",
            "list_skills",
            "load_skill",
            "stop_storing",
        ),
    }


async def test_what_waits_is_told_and_a_message_counts_as_read_only_once_it_was_heard_out(simulation):
    async with phone_of(simulation.home) as phone:
        await prepare(phone, "The parcel is next door.", "Second. " + "It is a long one. " * 12)
        async with phone.scope() as scope:
            await notices.post(scope, schedules.REMINDER, "one", "Your reminder for noon: bins")
        await ring_as_owner(phone)
        await eventually(lambda: "Your reminder for noon: bins" in phone.heard)
        await phone.answered()
        assert phone.heard[-3:-1] == [
            ENGLISH.pin_accepted,
            f"You have 2 new messages. {ENGLISH.key_for_messages}",
        ]

        await phone.telephone.press("1")
        await eventually(lambda: any("parcel" in line for line in phone.heard))
        await asyncio.sleep(4)
        await phone.say("Stop, that is enough.", "All right.")
        async with phone.scope() as scope:
            assert [one.text[:7] for one in await calls.messages(scope)] == ["Second."]
        await phone.say("Go on with them.", Calls("read_messages"))

        assert phone.heard[-1] == ENGLISH.no_more_messages
        async with phone.scope() as scope:
            assert await calls.messages(scope) == []


async def test_without_consent_only_what_the_owner_asked_to_keep_is_stored(simulation):
    async with phone_of(simulation.home) as phone:
        await prepare(phone)
        await ring_as_owner(phone)
        await phone.say("Between us, tapir.", Calls("remember", {"text": "I like tapirs."}))
        await phone.say("No.", "Dropped.")
        await phone.say("Keep my parking place.", Calls("remember", {"text": "I parked on level four."}))
        await phone.say("Yes.", "Done.")
        await phone.say("Remind me.", Calls("set_reminder", {"text": "Buy milk", "at": "in 2 hours"}), "Set.")
        stored = await phone.hang_up()
        everything = await everything_stored(phone.database)

        assert [word in everything for word in ("tapir", "level four", "Buy milk")] == [False, True, True]
        assert ([event.status for event in stored.tool_events], stored.turns) == (
            ["declined", "ok", "ok"],
            [],
        )
        with pytest.raises(asyncpg.CheckViolationError):
            async with phone.scope() as scope:
                await Turn(role="user", text="Past the recorder.").write(scope, stored.session_id)


async def test_the_pin_may_follow_the_consent_key_and_the_star_still_withdraws(simulation):
    async with phone_of(simulation.home, consent="ask", language="de") as phone:
        await prepare(phone)
        await phone.call(MINE)
        await phone.press(f"1{PIN}#")
        assert phone.heard[-1] == f"{GERMAN.new_messages[0]} {GERMAN.how_can_i_help}"
        await phone.say("Mein Geheimnis ist okapi.", "Gut.")
        assert "okapi" in await everything_stored(phone.database)
        await phone.press("*")
        stored = await phone.hang_up()

        assert (stored.channel, stored.consent.status) == ("owner_phone", "withdrawn")
        assert "okapi" not in await everything_stored(phone.database)


async def test_a_caller_cannot_tell_the_owners_number_from_another_nor_the_pin_from_a_guess(simulation):
    async with phone_of(simulation.home) as phone:
        await prepare(phone, "Secret.")
        calls_heard = []
        for caller, last in ((MINE, WRONG), (ANN, PIN), ("anonymous", PIN * 2), (MINE, PIN)):
            await phone.call(caller)
            for keys in (WRONG, WRONG[:5], WRONG, last):
                await phone.press(f"{keys}#")
            await phone.press("2025550188#", "Got it.")
            calls_heard.append((phone.heard, (await phone.hang_up()).channel))

        assert calls_heard == [calls_heard[0]] * 4
        assert calls_heard[0][0][2:] == [*[ENGLISH.keys_withheld] * 4, "Got it."]
        assert "48151" not in json.dumps(phone.models.chats)
        assert ["locked out after 3" in text for text in await noticed(phone)] == [True]


async def test_the_days_tries_lock_the_pin_with_a_notice_until_a_new_one_is_set(simulation):
    simulation.configure(daily_pin_tries=2)
    async with phone_of(simulation.home) as phone:
        await prepare(phone)
        channels = []
        for wrong in (1, 1, 0):
            await phone.call(MINE)
            await phone.press(f"{WRONG}#") if wrong else await prepare(phone)
            await phone.press(f"{PIN}#")
            channels.append((await phone.hang_up()).channel)

        assert channels == ["owner_phone", "phone", "owner_phone"]
        assert ["locked until tomorrow" in text for text in await noticed(phone)] == [True]


async def test_a_contacts_pin_from_the_same_number_is_no_guess_and_never_lowers_the_call(simulation):
    async with phone_of(simulation.home) as phone:
        await prepare(phone)
        await phone.add_contact("Home", MINE, pin="926535")
        await phone.call(MINE)
        channels = []
        for pin in ("926535", PIN, "926535"):
            await phone.press(f"{pin}#")
            channels.append((await phone.latest()).channel)

        assert channels == ["phone_verified", "owner_phone", "owner_phone"]
        async with phone.scope() as scope:
            assert (await owner_phone.access(scope)).wrong_pins_today == 0


async def test_the_pin_opens_nothing_on_a_call_that_the_agent_placed(simulation):
    async with phone_of(simulation.home) as phone:
        await prepare(phone)
        await phone.place(MINE)
        await phone.answer()
        await phone.say("Hello?")
        await phone.say("Yes.", "Good.")
        await phone.press(f"{PIN}#")

        assert (phone.heard[-1], (await phone.hang_up()).channel) == (ENGLISH.keys_withheld, "phone")
        assert PIN not in json.dumps(phone.models.chats)


@pytest.mark.parametrize(
    "revoke",
    [
        lambda scope: owner_phone.set_pin(scope, "90817263"),
        lambda scope: owner_phone.set_pin(scope, None),
        lambda scope: owner_phone.set_numbers(scope, [ANN]),
    ],
)
async def test_changing_the_pin_or_the_number_ends_a_live_call_in_mid_message(simulation, revoke):
    async with phone_of(simulation.home) as phone:
        await prepare(phone, "It is a long one. " * 20, "Secret.")
        await ring_as_owner(phone)
        await phone.telephone.press("1#")
        await eventually(lambda: any("long one" in line for line in phone.models.spoken))
        async with phone.scope() as scope:
            await revoke(scope)
        stored = await phone.dropped()

        assert (stored.end_reason, phone.heard[-1]) == ("pin_revoked", ENGLISH.goodbye)
        assert "Secret" not in " ".join(phone.models.spoken)
        async with phone.scope() as scope:
            assert len(await calls.messages(scope)) == 2


async def test_with_the_trial_model_code_reads_messages_sets_and_lists_reminders_and_remembers(simulation):
    async with phone_of(simulation.home) as phone, LocalServer() as local:
        await use(local, Stage.LLM, simulation, phone)
        await prepare(phone, "The parcel is next door.")
        await ring_as_owner(phone)
        await phone.say("Read my messages, please.")
        assert [phone.heard[-2].endswith("next door."), phone.heard[-1]] == [True, ENGLISH.no_more_messages]
        await phone.say("Remind me in two hours to call the bank.")
        await phone.say("What are my reminders?")
        assert phone.heard[-1].startswith("The reminder ")
        assert phone.heard[-1].endswith(": call the bank.")
        await phone.say("Remember that my dentist is Dr Patel.")
        await phone.say("Yes.")
        assert local.chats == []
        await phone.say("Who is my dentist?")
        await phone.hang_up()
        assert "Patel" in local.chats[-1]["messages"][-2]["content"]

        await ring_as_owner(phone)
        assert phone.heard[-1].endswith(f"{ENGLISH.reminders_soon[0]} {ENGLISH.key_for_reminders}")
        await phone.press("2")
        assert phone.heard[-1].endswith(": call the bank.")
