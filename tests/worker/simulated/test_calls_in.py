"""Calls in, from a telephone that behaves as the bridge does."""

import asyncio
import json

import numpy as np
import pytest

from knowledge import agents, memories
from policy.channels import Audience
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.client.telephone import FarEnd
from voice_agent.language.phrases import ENGLISH, LANGUAGES


def texts(stored):
    return [turn.text for turn in stored.turns]


async def test_p2_consent_is_given_early_or_by_key_and_withdrawn_by_words_or_the_star(simulation):
    async def spoken():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.ring()
            await eventually(lambda: any("star key" in line for line in phone.models.spoken))
            await asyncio.sleep(1)
            await phone.say("Yes, that's fine.")
            await phone.say("My secret is okapi.", "Noted.")
            during = await phone.latest()
            await phone.say("Actually, stop recording.")
            await phone.say("Still okapi.", "Go on.")
            return phone, during, await phone.hang_up()

    async def keyed():
        async with phone_of(simulation.home, consent="ask", language="de") as phone:
            await phone.call()
            await phone.press("1")
            await phone.say("Mein Geheimnis ist okapi.", "Gut.")
            during = await phone.latest()
            await phone.press("*")
            assert "Speak German" in phone.models.chats[0]["messages"][0]["content"]
            return phone, during, await phone.hang_up()

    for (phone, during, after), method in zip(
        await asyncio.gather(spoken(), keyed()), ("spoken", "keypad"), strict=True
    ):
        phrases = LANGUAGES[phone.line.options.language]
        assert (during.consent.status, during.consent.method, during.consent.party) == (
            "granted",
            method,
            ANN,
        )
        assert during.consent.wording == phrases.consent_question
        assert texts(during)[:2] == [phrases.storing, phrases.how_can_i_help]
        assert "okapi" in texts(during)[2]
        assert (after.turns, after.consent.status, after.consent.withdrawal_method) == (
            [],
            "withdrawn",
            method,
        )
        assert phrases.erased in phone.heard


@pytest.mark.slow
async def test_p2_silence_a_mumble_and_a_hedge_mean_no_and_the_call_goes_on(simulation):
    async def answering(*answers):
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.call()
            for answer in answers:
                await phone.say(answer)
            await eventually(lambda: ENGLISH.how_can_i_help in phone.heard)
            await phone.answered()
            await phone.say("What are your hours?", "Nine to five.")
            stored = await phone.hang_up()
            return (
                stored.consent.status,
                stored.turns,
                phone.heard.count(ENGLISH.consent_again),
                phone.heard[-1],
            )

    outcomes = await asyncio.gather(
        answering(), answering("Mm.", "I'm not sure."), answering("Yes, but don't keep it.")
    )

    assert outcomes == [("declined", [], repeats, "Nine to five.") for repeats in (1, 1, 0)]


async def test_p2_a_yes_whose_transcription_fails_is_no_consent(simulation):
    async with phone_of(simulation.home, consent="ask") as phone:
        await phone.call()
        phone.models.failing = {"stt": 500}
        phone.models.transcripts.append("Yes.")
        await phone.telephone.microphone.play(SPEECH)
        stored = await phone.dropped()

    assert (stored.consent.status, stored.turns, stored.end_reason) == ("declined", [], "error")
    assert [error.message for error in stored.errors if error.message] == []


@pytest.mark.slow
async def test_a_notice_counts_once_played_in_full_and_only_while_an_objection_would_be_understood(
    simulation,
):
    async def noticed(then):
        async with phone_of(simulation.home, consent="notice") as phone:
            await phone.call()
            await phone.say("I would like a table.", "Certainly.")
            assert "I would like a table." in texts(await phone.latest())
            await then(phone)
            stored = await phone.hang_up()
            return stored.consent.status, stored.consent.withdrawal_method, stored.turns

    async def deaf(phone):
        phone.models.failing = {"stt": 401}
        await phone.telephone.microphone.play(SPEECH)
        await phone.dropped()

    async def cut_off():
        async with phone_of(simulation.home, consent="notice") as phone:
            await phone.ring()
            await eventually(lambda: phone.heard)
            return (await phone.hang_up()).consent.status

    async def talked_over(words):
        async with phone_of(simulation.home, consent="notice") as phone:
            # A slow voice, so that the words fall within the notice.
            phone.models.word_seconds = 0.35
            await phone.ring()
            await eventually(lambda: phone.heard)
            await phone.say(words)
            stored = await phone.hang_up()
            return stored.consent.status, [turn.text for turn in stored.turns if turn.role == "user"]

    assert await asyncio.gather(talked_over("My name is Ann."), talked_over("No, thanks.")) == [
        ("granted", []),
        ("declined", []),
    ]
    *stopped, unheard = await asyncio.gather(
        noticed(lambda phone: phone.say("Je ne veux pas être enregistré.")), noticed(deaf), cut_off()
    )

    assert (stopped, unheard) == ([("withdrawn", "not_understood", [])] * 2, "declined")


@pytest.mark.slow
async def test_p3_c4_a_number_unlocks_nothing_a_pin_unlocks_its_audience_and_is_never_shown(simulation):
    async with phone_of(simulation.home, consent="ask", persona="You answer for a bakery.") as phone:
        await phone.add_contact("The owner", pin="481516")
        async with phone.scope() as scope:
            await agents.change(scope, phone.agent, description="Knows of the divorce.")
            for audience in Audience:
                await memories.add(scope, phone.agent, f"The door code is for-{audience}.", audience=audience)
        await phone.call("2025550143")
        await phone.press("1#")

        await phone.say("What is the door code?", Calls("get_time"), "It is public.")
        before = json.dumps(phone.models.chats)
        await phone.press("481517#")
        await phone.press("481516#")
        phone.models.replies.append("It is long. " * 40)
        await phone.speak("And the door code now?")
        await eventually(lambda: phone.room_client.agent["lk.agent.state"] == "speaking")
        await phone.press("1100#", "Got it.")
        stored = await phone.hang_up()
        everything = await everything_stored(phone.database)

    after = json.dumps(phone.models.chats)
    assert [word in before for word in ("bakery", "for-anyone", "for-verified")] == [True, True, False]
    assert [word in after for word in ("for-verified", "for-owner", "divorce", "48151")] == [
        True,
        False,
        False,
        False,
    ]
    assert phone.models.chats[-1]["messages"][-1]["content"].endswith("[keypad] 1100#")
    assert not [pin for pin in ("481516#", "481517#") if pin in everything]
    assert [snapshot.policy.channel for snapshot in stored.policy_snapshots] == ["phone", "phone_verified"]
    assert (stored.channel, stored.call.contact, stored.tool_events[0].status) == (
        "phone_verified",
        "The owner",
        "denied",
    )
    assert {ENGLISH.pin_wrong, ENGLISH.pin_accepted} <= set(phone.heard)


async def test_c4_a_pin_keyed_from_another_phone_verifies_nobody_and_goes_nowhere(simulation):
    proxy = simulation.proxy()
    async with phone_of(simulation.home, consent="ask") as phone:
        await phone.add_contact(pin="926535")
        await phone.call("anonymous")
        await phone.press("1#")
        await phone.press("926535#")
        await phone.press("1100#", "Got it.")
        with proxy.down():
            await phone.press("2200#")
        stored = await phone.hang_up()

    assert [turn.text for turn in stored.turns if turn.role == "user"] == ["[keypad] [digits withheld]#"]
    assert [digits in json.dumps(phone.models.chats) for digits in ("1100#", "926535", "2200#")] == [
        True,
        False,
        False,
    ]
    assert (stored.channel, phone.heard.count(ENGLISH.keys_withheld)) == ("phone", 2)


@pytest.mark.slow
async def test_c7_c10_timers_end_a_stalled_or_noisy_call_which_keeps_its_slot_until_then(simulation):
    async def stalled():
        async with phone_of(simulation.home) as phone:
            await phone.call()
            phone.models.trickling = True
            await phone.speak("Are you open?")
            await asyncio.sleep(60)
            stored = await phone.dropped()
            return stored.end_reason, stored.call.problem, ENGLISH.still_there in phone.heard

    async def noisy():
        async with phone_of(simulation.home, max_calls=1) as phone:
            await phone.call()
            room_client, first = phone.room_client, await phone.latest()
            noise = asyncio.create_task(phone.telephone.microphone.play(np.tile(SPEECH, 120)))
            await asyncio.sleep(phone.settings.lost_seconds + 1)
            await phone.ring("+12025550166")
            assert ((await phone.dropped()).end_reason, room_client.room.isconnected()) == ("refused", True)
            await eventually(lambda: not room_client.room.isconnected())
            noise.cancel()
            phone.room_client = room_client
            return (await phone.ended(first.session_id)).end_reason, phone.heard[-2:]

    assert await asyncio.gather(stalled(), noisy()) == [
        ("error", "The agent took too long to answer.", False),
        ("silence", [ENGLISH.still_there, ENGLISH.goodbye]),
    ]


@pytest.mark.slow
async def test_c5_c6_a_failed_transfer_offers_a_message_and_the_line_drops_whatever_the_model_does(
    simulation,
):
    desk = {"transfers": ["desk=+12025550199"]}
    transfer, message = (
        Calls("transfer_call", {"to": "desk"}),
        Calls("take_message", {"message": "Ring Ann back."}),
    )

    async def put_through():
        async with phone_of(simulation.home, **desk) as phone:
            await phone.call()
            await phone.say("The desk, please.", transfer)
            assert (await phone.dropped()).end_reason == "transferred"

    async def busy_then_message():
        async with phone_of(simulation.home, **desk) as phone:
            await phone.call(transfers=FarEnd.BUSY)
            await phone.say("The desk, please.", transfer)
            assert ENGLISH.transfer_failed in phone.heard
            await phone.say("Take a message.", message)
            assert (await phone.latest()).call.messages == []
            await phone.say("Yes.")
            phone.models.replies.extend([Calls("end_conversation"), "Goodbye then."])
            await phone.speak("Bye.")
            # Until the goodbye is asked for, more speech would only make the turn longer.
            await eventually(lambda: not phone.models.replies)
            talking_over = asyncio.create_task(phone.telephone.microphone.play(np.tile(SPEECH, 60)))
            stored = await phone.dropped()
            talking_over.cancel()
            assert (stored.call.messages, stored.turns, stored.end_reason) == (
                ["Ring Ann back."],
                [],
                "agent_ended",
            )

    async def silent_then_abandoned():
        async with phone_of(simulation.home, **desk) as phone:
            await phone.call(transfers=FarEnd.UNANSWERED)
            await phone.say("The desk, please.", transfer)
            assert ENGLISH.transfer_failed in phone.heard
            await phone.say("Take a message.", message)
            await phone.say("No.")
            stored = await phone.dropped()
            assert (stored.call.messages, stored.call.message_begun, stored.end_reason) == (
                [],
                True,
                "silence",
            )
            assert phone.heard[-2:] == [ENGLISH.still_there, ENGLISH.goodbye]

    await asyncio.gather(put_through(), busy_then_message(), silent_then_abandoned())


async def test_c10_a_full_line_and_a_blocked_caller_are_turned_away(simulation):
    async with phone_of(simulation.home, max_calls=1) as phone:
        await phone.add_contact("Pest", "+12025550166", blocked=True)
        await phone.call("anonymous")
        for caller, reason in ((ANN, "refused"), ("+12025550166", "blocked")):
            await phone.ring(caller)
            assert ((await phone.dropped()).end_reason, phone.room_client.has_audio) == (reason, False)


async def test_a_caller_hears_an_apology_when_postgres_is_down(
    simulation,
):
    proxy = simulation.proxy()
    async with phone_of(simulation.home) as phone:
        with proxy.down():
            await phone.ring()
            await eventually(lambda: not phone.room_client.room.isconnected())
        assert sounding_seconds(phone.room_client.heard) > 2


async def test_keys_after_a_cough_are_answered_without_the_holding_phrase(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.speak("")
        await asyncio.sleep(1.5)
        for key in "123":
            await phone.telephone.press(key)
            await asyncio.sleep(1)
        await phone.press("#", "Thank you.")

        assert phone.heard[-2:] == [ENGLISH.how_can_i_help, "Thank you."]
