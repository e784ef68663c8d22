"""Consent, its withdrawal and PINs, when words come in pieces and keys without a pause."""

import asyncio
import json

import numpy as np
import pytest

from knowledge.journal.entries import Usage
from tests.rig.owner import SPEECH
from tests.rig.phone import phone_of
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.server import KEY
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from tests.worker.simulated.test_calls_outages import choose
from voice_agent.language.phrases import ENGLISH

DOUBTFUL = "I didn't want that written down."


@pytest.mark.slow
async def test_a_streaming_recognisers_pieces_are_one_answer_and_speech_without_words_is_reported(simulation):
    async def streamed(mode, *pieces):
        async with phone_of(simulation.home, consent=mode) as phone, Deepgram() as deepgram:
            await choose(phone, "deepgram", KEY, stt=deepgram.choice())
            phone.models.word_seconds = 0.3
            await phone.ring()
            await eventually(lambda: len(phone.heard) == 2 if mode == "ask" else phone.heard)
            deepgram.transcripts.extend(pieces)
            for _ in pieces:
                waiting = len(deepgram.transcripts)
                await phone.telephone.microphone.play(SPEECH)
                await eventually(lambda: len(deepgram.transcripts) < waiting)  # noqa: B023
            await phone.answered()
            return (await phone.hang_up()).consent.status

    async def wordless():
        async with phone_of(simulation.home, consent="notice") as phone, Deepgram() as deepgram:
            await choose(phone, "deepgram", KEY, stt=deepgram.choice())
            deepgram.transcript = ""
            await phone.call()
            for _ in range(4):
                await phone.telephone.microphone.play(SPEECH)
            await phone.answered()
            return (await phone.hang_up()).consent.withdrawal_method

    refusal = ("I do not want you to", "record this.")
    assert await asyncio.gather(streamed("ask", *refusal), streamed("notice", *refusal), wordless()) == [
        "declined",
        "declined",
        "not_understood",
    ]


@pytest.mark.slow
async def test_a_yes_can_ask_a_question_or_be_taken_back_and_an_unclear_answer_is_offered_the_keypad(
    simulation,
):
    async def asks():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.call()
            await phone.say("Yes, that's fine. When do you open?", "At nine.")
            assert ((await phone.hang_up()).consent.status, phone.heard[-1]) == ("granted", "At nine.")

    async def takes_it_back():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.call()
            await phone.speak("Yes.")
            await phone.say("Actually, no.")
            stored = await phone.hang_up()
            assert (stored.consent.status in ("declined", "withdrawn"), stored.turns) == (True, [])

    async def unclear():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.call()
            await phone.say("Pardon?")
            await phone.say("Hello?")
            assert phone.heard[-2:] == [ENGLISH.consent_again, ENGLISH.by_key]
            await phone.press("1#")
            assert (await phone.hang_up()).consent.status == "granted"

    await asyncio.gather(asks(), takes_it_back(), unclear())


@pytest.mark.slow
async def test_words_that_may_withdraw_consent_stop_storing_at_once_and_the_caller_decides(simulation):
    async def doubted(marker, *answer):
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.call()
            await phone.press("1#")
            await phone.say(f"The word is {marker}.", "Noted.")
            await phone.say(DOUBTFUL)
            await eventually(lambda: phone.heard[-1] == ENGLISH.erase_question)
            during = [turn.text for turn in (await phone.latest()).turns]
            assert during[-2:] == [f"The word is {marker}.", "Noted."]
            if answer:
                await phone.say(*answer)
            stored = await phone.hang_up()
            said = [turn.text for turn in stored.turns]
            return stored.consent.status, marker in await everything_stored(phone.database), DOUBTFUL in said

    async def only_talk():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.call()
            await phone.press("1#")
            await phone.speak("Please don't keep me")
            await phone.say("waiting.")
            stored = await phone.hang_up()
            assert (stored.consent.status, ENGLISH.erase_question in phone.heard) == ("granted", False)
            assert "waiting." in json.dumps(phone.models.chats[-1])

    *outcomes, _ = await asyncio.gather(
        doubted("okapi", "Yes, please."), doubted("tapir", "No.", "I see."), doubted("dugong"), only_talk()
    )

    assert outcomes == [("withdrawn", False, False), ("granted", True, True), ("withdrawn", False, False)]


@pytest.mark.slow
async def test_a_pin_may_follow_the_consent_key_at_once_and_a_mistyped_one_is_never_stored(simulation):
    async def keyed(pin, keys):
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.add_contact(pin=pin)
            await phone.call()
            await phone.press(keys)
            stored = await phone.hang_up()
            return stored.consent.status, stored.channel

    async def mistyped():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.add_contact(pin="271828")
            await phone.call("anonymous")
            await phone.press("1#")
            await phone.press("271829#", "You keyed 2 7 1 8 2 9.")
            return [turn.text for turn in (await phone.hang_up()).turns[-2:]]

    async def cannot_rejoin():
        async with phone_of(simulation.home) as phone:
            await phone.add_contact(pin="662607")
            await phone.call()
            spent = Usage(stage="llm", provider="any", model="any", input_tokens=phone.settings.daily_tokens)
            async with phone.scope() as scope:
                await spent.write(scope, (await phone.latest()).session_id)
            await phone.press("662607#")
            return phone.heard[-1], (await phone.hang_up()).channel

    calls = keyed("481516", "1481516#"), keyed("141592", "141592#"), cannot_rejoin(), mistyped()
    assert await asyncio.gather(*calls) == [
        ("granted", "phone_verified"),
        ("declined", "phone_verified"),
        (ENGLISH.pin_locked, "phone"),
        ["[keypad] [digits withheld]#", "You keyed [digits withheld]."],
    ]


@pytest.mark.parametrize("seconds", [0, 2.5])
@pytest.mark.slow
async def test_speech_that_a_stream_gave_no_words_for_ends_a_notice_however_soon_they_hang_up(
    simulation, seconds
):
    async with phone_of(simulation.home, consent="notice") as phone, Deepgram() as deepgram:
        await choose(phone, "deepgram", KEY, stt=deepgram.choice())
        deepgram.transcript = ""
        await phone.call()
        await phone.telephone.microphone.play(np.tile(SPEECH, 3))
        await asyncio.sleep(seconds)

        assert (await phone.hang_up()).consent.withdrawal_method == "not_understood"
