"""The real voice detector on real speech, without a room."""

import asyncio
from contextlib import aclosing
from importlib.resources import files

import numpy as np
import pytest
from livekit import rtc
from livekit.agents import stt

from voice_agent.conversation.stt import UtteranceSTT
from voice_agent.runtime import audio

RATE = 16000
SPEECH = audio.read(files("voice_agent.worker") / "apology.ogg", RATE)[int(0.85 * RATE) : int(1.85 * RATE)]


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.int16)


class Recogniser:
    """Its transcript is the next of the texts, or else the request's number."""

    def __init__(self, texts=()):
        self.seconds, self.texts = [], list(texts)

    async def recognize(self, frames):
        self.seconds.append(sum(frame.duration for frame in frames))
        said = stt.SpeechData(language="en", text=self.texts.pop(0) if self.texts else str(len(self.seconds)))
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[said])


async def heard(*parts, eager=True, texts=(), **options):
    """The one transcript, and how much audio each request had."""

    async def no_audio():
        return
        yield

    model = Recogniser(texts)
    utterances = UtteranceSTT(model.recognize, eager=eager, **options)
    samples = np.concatenate([silence(0.6), *parts, silence(1)])
    async with (
        aclosing(utterances.detector.stream()) as stream,
        aclosing(utterances.transcripts(no_audio())) as transcripts,
    ):
        stream.push_frame(rtc.AudioFrame(samples.tobytes(), RATE, 1, len(samples)))
        stream.end_input()
        async for _ in stream:
            await asyncio.sleep(0)
        return (await anext(transcripts)).alternatives[0].text, model.seconds


def hum(seconds):
    """No speech to the detector, and too loud to rule out a consonant."""
    return (600 * np.sin(2 * np.pi * 60 * np.arange(seconds * RATE) / RATE)).astype(np.int16)


@pytest.mark.parametrize(("after", "ahead"), [(silence, 0.224), (hum, 0.192)])
async def test_the_recogniser_is_asked_once_and_before_the_detector_has_ended_the_stretch(after, ahead):
    (_, [early]), (_, [late]) = await heard(SPEECH, after(1)), await heard(SPEECH, after(1), eager=False)
    assert late - early == pytest.approx(ahead, abs=0.01)


async def test_a_guess_is_dropped_when_the_speaker_goes_on():
    text, [guess, whole] = await heard(SPEECH, silence(0.16), SPEECH)
    assert text == "2"
    assert whole - guess > 1


async def test_a_halting_speaker_costs_three_guesses_at_most_and_is_heard_whole():
    text, seconds = await heard(*[SPEECH, silence(0.16)] * 8)
    assert (text, len(seconds)) == ("4", 4)
    assert seconds[-1] > 9


async def test_after_a_short_pause_the_last_word_is_not_sent_again():
    _, [first, second] = await heard(SPEECH, silence(0.33), SPEECH, eager=False)
    _, [alone] = await heard(SPEECH, eager=False)
    assert first == alone
    assert 1.2 < second < alone - 0.03


@pytest.mark.parametrize("made_up", ["Okay.", "Thank you.", "you", "Yes."])
async def test_words_from_a_burst_of_sound_are_dropped_and_the_same_from_speech_are_kept(made_up):
    burst = SPEECH[int(0.2 * RATE) : int(0.3 * RATE)]
    text, seconds = await heard(burst, silence(1), SPEECH, eager=False, texts=[made_up, "Okay."])
    assert (text, len(seconds)) == ("Okay.", 2)


async def test_previews_come_while_the_person_speaks_and_are_no_part_of_the_transcript():
    previews = []
    text, seconds = await heard(SPEECH, SPEECH, SPEECH, previews=True, on_partial=previews.append)
    assert previews == [str(number) for number in range(1, len(seconds))] != []
    assert text == str(len(seconds))
    assert seconds[-1] > 3
