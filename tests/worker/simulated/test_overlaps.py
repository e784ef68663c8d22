"""What is said while the agent speaks."""

import asyncio
import time

import numpy as np
import pytest

from policy.read_back import ReadBack
from tests.rig import models
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import RECORDING, SAMPLE_RATE, SPEECH, dialogue
from tests.rig.phone import phone_of
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.server import KEY
from tests.rig.waiting import eventually
from tests.worker.simulated.test_calls_outages import choose
from voice_agent.client import script
from voice_agent.client.steps import Over, Play, Type
from voice_agent.conversation.audio_track import AudioTrack
from voice_agent.language.phrases import ENGLISH

REPLY = "We open at nine on weekdays and at ten on Saturdays. " * 3 + "We are closed on Sundays."
WORD = SPEECH[: SAMPLE_RATE * 2 // 5]


async def talk_over(owner, words, reply=REPLY, seconds=1):
    await owner.arrive()
    owner.models.replies.extend([reply, "Go ahead."])
    owner.models.transcripts.append(words)

    async def do(step):
        await (
            owner.room_client.type(step.text)
            if isinstance(step, Type)
            else owner.microphone.play(step.samples)
        )

    await script.play(owner.room_client, [Type("When?"), Over(seconds, Play(WORD))], do)
    return await owner.hang_up()


@pytest.mark.parametrize("words", ["Mm-hmm.", "Yeah.", ""])
async def test_after_a_listening_noise_or_a_cough_the_reply_goes_on_at_once(owner, words):
    stored = await talk_over(owner, words)

    assert (dialogue(stored), stored.turns[-1].interrupted) == ([("user", "When?"), ("agent", REPLY)], False)
    began, resumed = owner.room_client.spoke_at[-2:]
    assert 1.4 < resumed - began < 2.2


@pytest.mark.parametrize("words", ["No.", "Wait.", "Okay, and Monday?"])
async def test_words_stop_the_reply_and_are_answered(owner, words):
    stored = await talk_over(owner, words)

    assert (dialogue(stored)[2:], stored.turns[2].interrupted) == (
        [("user", words), ("agent", "Go ahead.")],
        True,
    )
    assert 5 <= len(stored.turns[2].text.split()) <= 10


@pytest.mark.parametrize(("seconds", "answers"), [(0.3, False), (2, True), (3, True)])
async def test_a_yes_is_an_answer_only_once_the_question_is_as_good_as_asked(owner, seconds, answers):
    question = "Would you like me to ring the shop for you and ask when they open today? " + REPLY

    assert (("user", "Yes.") in dialogue(await talk_over(owner, "Yes.", question, seconds))) == answers


async def test_the_agent_falls_silent_at_the_first_sound(owner):
    await owner.arrive()
    owner.models.replies.append(REPLY)
    await owner.room_client.type("When?")
    await owner.agent_is("speaking")
    await asyncio.sleep(1)
    speaking, began = asyncio.create_task(owner.speak("Stop.", np.tile(SPEECH, 2))), time.monotonic()
    await owner.agent_is("listening")
    # The microphone has a queue of 0.2 s.
    assert time.monotonic() - began < 0.5
    await asyncio.sleep(0.1)
    heard = sounding_seconds(owner.room_client.heard)
    await speaking

    assert sounding_seconds(owner.room_client.heard) == heard


async def test_a_yeah_over_the_start_of_a_question_gives_no_consent_and_confirms_no_message(simulation):
    async def over_the_next_line(phone, begin):
        lines = len(phone.room_client.spoke_at)
        await begin
        await eventually(lambda: len(phone.room_client.spoke_at) > lines)
        await phone.speak("Yeah.", WORD)
        await phone.answered()

    async with phone_of(simulation.home, consent="ask") as phone:
        phone.models.word_seconds = 0.3
        await phone.ring()
        await over_the_next_line(phone, eventually(lambda: phone.room_client.spoke_at[1:] or None))
        assert (phone.heard[-1], (await phone.latest()).consent.status) == (
            ENGLISH.consent_question,
            "pending",
        )
        await phone.say("Yeah.")
        phone.models.replies.append(Calls("take_message", {"message": "The plumber comes on Tuesday."}))
        await over_the_next_line(phone, phone.speak("Take a message."))
        stored = await phone.hang_up()

    assert (stored.consent.status, stored.call.messages) == ("granted", [])


async def test_a_streaming_recognisers_listening_noise_is_no_turn_either(simulation):
    async with phone_of(simulation.home) as phone, Deepgram() as deepgram:
        await choose(phone, "deepgram", KEY, stt=deepgram.choice())
        await phone.call()
        deepgram.transcripts.extend(["When do you open?", "mhm"])
        phone.models.replies.append(REPLY)
        await phone.telephone.play([Play(SPEECH), Over(1, Play(WORD))])

        assert (phone.heard[-1], len(phone.models.chats), list(deepgram.transcripts)) == (REPLY, 1, [])


async def echo_until_answered(owner, share, over=SPEECH[:0], after=0):
    """What the agent says comes back, and `after` so many seconds `over` is said too."""
    done, began = len(owner.room_client.heard), time.monotonic()
    await owner.room_client.type("When?")
    answering = asyncio.create_task(owner.answered(time.monotonic()))
    while not answering.done():
        await asyncio.sleep(0.1)
        heard = owner.room_client.heard
        sent, done = (heard[done:] * share).astype(np.int16), len(heard)
        if time.monotonic() > began + after:
            part, over = over[: len(sent)], over[len(sent) :]
            sent[: len(part)] += part
        owner.microphone._unsent = np.concatenate([owner.microphone._unsent, sent])
    await answering


@pytest.mark.slow
async def test_a_speakerphones_echo_neither_stops_a_reply_nor_is_answered(owner, monkeypatch):
    await owner.arrive()
    monkeypatch.setattr(models, "tone", lambda seconds: RECORDING)
    owner.models.replies.append(said := "Sorry, something has gone wrong.")
    owner.models.transcripts.extend(["Sorry something has gone"] * 10)
    await echo_until_answered(owner, 0.5)

    assert len(owner.models.transcripts) < 10
    assert dialogue(await owner.hang_up()) == [("user", "When?"), ("agent", said)]


@pytest.mark.slow
async def test_a_voice_over_the_echo_pauses_the_agent_at_once(owner, monkeypatch):
    await owner.arrive()
    # It has no silence in which the detector could end the echo's stretch of speech.
    monkeypatch.setattr(models, "tone", lambda seconds: np.tile(SPEECH, 9))
    owner.models.replies.append("We are open.")
    owner.models.transcripts.extend(["We are"] * 10)
    pause, paused_at = AudioTrack.pause, []
    monkeypatch.setattr(AudioTrack, "pause", lambda track: (paused_at.append(time.monotonic()), pause(track)))
    began, deeper_voice = time.monotonic(), np.repeat(WORD, 3)[::2] // 2
    await echo_until_answered(owner, 0.1, over=deeper_voice, after=6)

    assert 6 < min(at - began for at in paused_at if at - began > 4) < 6.8


async def test_a_yes_over_the_end_of_please_say_yes_or_no_approves(owner, desk, desk_url):
    await owner.tools.add("desk", desk_url, approval=None)
    await owner.arrive()
    await owner.type("Write one.", Calls("desk__write", {"text": "one"}))
    began = time.monotonic()
    await owner.speak("Pardon?")
    await owner.room_client.wait_for_speech(began)
    again = ReadBack("I am about to use write on desk, with text: one.", complete=True).again
    await asyncio.sleep(owner.models.word_seconds * (len(again.split()) - 4))
    await owner.speak("Yes.", WORD)
    await owner.answered()

    assert (again.endswith("yes or no."), desk.effects) == (True, ["one"])


async def test_with_a_voice_that_gives_no_text_an_early_yes_gives_no_consent(simulation, monkeypatch):
    monkeypatch.setattr(AudioTrack, "words", lambda track: ("", ""))
    async with phone_of(simulation.home, consent="ask") as phone:
        await phone.ring()
        await eventually(lambda: phone.room_client.spoke_at[1:])
        await asyncio.sleep(1.5)
        await phone.speak("Yes.", WORD)
        await phone.answered()

        assert (await phone.hang_up()).consent.status == "declined"
