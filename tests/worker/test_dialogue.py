"""Code's own listening, without a room."""

import asyncio
import random
import time
from functools import partial

import numpy as np
import pytest
from livekit import rtc

from tests.rig.owner import RECORDING, SAMPLE_RATE
from voice_agent.conversation.turn_events import Activity, UserStartedSpeaking, UserStoppedSpeaking
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.language.phrases import ENGLISH
from voice_agent.models import intent
from voice_agent.worker.phone.beep import BeepDetector
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.transfer.person_input import PersonInput
from voice_agent.worker.phone.turn_buffer import TurnBuffer

ANSWERS = {
    "I do not want you to record this.": "no",
    "Yes. But the number is wrong.": "no",
    "No problem at all.": "yes",
    "Yes, thank you very much.": "yes",
    "Sure, no, wait, I would rather not.": "no",
}


@pytest.mark.parametrize(("sentence", "meaning"), ANSWERS.items())
async def test_no_way_of_splitting_an_answer_changes_what_a_dialogue_hears(clock, sentence, meaning):
    async def heard(seed):
        chance, turns = random.Random(seed), TurnMachine()
        turns.send(UserStartedSpeaking())
        dialogue = Dialogue(turns, None, TurnBuffer(ENGLISH, 1), 8)
        listening, piece = asyncio.create_task(dialogue.listen()), []
        for at, word in enumerate(words := sentence.split(), 1):
            piece.append(word)
            if at == len(words) or chance.random() < 0.5:
                dialogue.hear(" ".join(piece), time.monotonic())
                piece = []
                await asyncio.sleep(3)
        turns.send(UserStoppedSpeaking())
        return (await listening).text

    read = partial(intent.answer, question=intent.Question.CONSENT)
    assert {read(text).answer for text in await asyncio.gather(*map(heard, range(40)))} == {meaning}


@pytest.mark.parametrize("work", [Activity.TRANSCRIPTION, Activity.PIN_CHECK])
async def test_an_answer_that_takes_us_a_minute_to_make_out_is_not_silence(clock, work):
    turns = TurnMachine()
    caller = Dialogue(turns, None, TurnBuffer(ENGLISH, 1), 6)
    turns.mark(work, True)
    listening = asyncio.create_task(caller.listen())
    await asyncio.sleep(60)
    caller.hear("Yes.", time.monotonic())
    turns.mark(work, False)

    assert (await listening).text == "Yes."


async def test_nor_is_that_of_someone_who_was_rung_for_a_transfer(clock):
    turns = TurnMachine()
    person = PersonInput(turns, None, TurnBuffer(ENGLISH, 1))
    turns.mark(Activity.TRANSCRIPTION, True)
    listening = asyncio.create_task(person.next(6))
    await asyncio.sleep(60)
    person.hear("Yes.", time.monotonic())
    turns.mark(Activity.TRANSCRIPTION, False)

    assert (await listening).text == "Yes."


async def test_the_time_for_an_answer_runs_from_the_end_of_a_line_that_is_said_meanwhile(clock):
    turns, began = TurnMachine(), time.monotonic()
    listening = asyncio.create_task(Dialogue(turns, None, TurnBuffer(ENGLISH, 1), 6).listen())
    await asyncio.sleep(1)
    turns.mark(Activity.LINE, True)
    await asyncio.sleep(7)
    turns.mark(Activity.LINE, False)

    assert (await listening, round(time.monotonic() - began)) == (None, 14)


def tone(seconds, *hertz):
    at = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return sum(6000 * np.sin(2 * np.pi * one * at) for one in hertz).astype(np.int16)


@pytest.mark.parametrize(
    ("sound", "beeps"),
    [
        (tone(0.25, 1000), 1),
        (tone(1.0, 850), 1),
        (tone(0.5, 1412), 1),
        (tone(0.08, 1000), 0),
        (tone(0.5, 697, 1209), 0),
        (tone(1.0, 425), 0),
        (tone(2.0, 440, 480), 0),
        (RECORDING, 0),
    ],
)
def test_a_beep_is_told_from_a_click_a_key_ringing_and_a_voice(sound, beeps):
    hiss = np.random.default_rng(0).normal(0, 60, len(sound) + SAMPLE_RATE // 2).astype(np.int16)
    hiss[: len(sound)] += sound
    detector = BeepDetector()
    frames = [rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, len(part)) for part in np.array_split(hiss, 50)]

    assert sum(map(detector.ends_in, frames)) == beeps
