"""The turns of recorded dialogues, cut into stretches of speech by our voice detector.

NAME.wav has one channel for each speaker. NAME.json lists their words as `speaker` (A for the first channel, or B),
`word`, `start` and `end`. The words only tell whose turn it is: a silence is the end of a turn if the other speaker
has the next one, and otherwise a pause. A WAV file without words beside it is one turn of one speaker.
"""

import contextlib
import json
import wave
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from livekit import rtc
from livekit.agents import vad

from benchmarks.turn_taking.transcripts import heard
from voice_agent.conversation.clips import SAMPLE_RATE
from voice_agent.models.vad import QUIET_PROBABILITY, VoiceDetector
from voice_agent.runtime import audio

# As in LiveKit's eot-bench, a silence counts from this length on.
SHORTEST_PAUSE = 0.1
# What the voice detector keeps around a stretch.
LEAD_IN, LEAD_OUT = 0.5, 0.25


@dataclass
class Stretch:
    """Times are in seconds of the recording."""

    start: float
    end: float
    # Silences inside it, which are too short for any detector to be asked about.
    short_pauses: int
    heard: str = ""


@dataclass
class Turn:
    dialogue: str
    speaker: str
    channel: np.ndarray = field(repr=False)
    stretches: list[Stretch]
    # The recogniser's words for the turn before.
    asked: str = ""

    @property
    def heard(self):
        return self.heard_by(self.stretches[-1])

    @property
    def pauses(self):
        return [after.start - before.end for before, after in pairwise(self.stretches)]

    @property
    def samples(self):
        """At 16 kHz, from its first sound to its last."""
        return self.between(self.stretches[0].start, self.stretches[-1].end)

    def heard_by(self, last):
        return " ".join(one.heard for one in self.stretches if one.end <= last.end and one.heard)

    def between(self, start, end):
        return self.channel[max(0, round(start * SAMPLE_RATE)) : round(end * SAMPLE_RATE)]


async def turns_in(folder):
    return [turn for file in sorted(folder.glob("*.wav")) for turn in await _turns(file)]


async def stretches_of(samples):
    found, short_pauses, silence = [], 0, 0.0
    padded = np.pad(samples, (0, SAMPLE_RATE))
    async with contextlib.aclosing(VoiceDetector().stream()) as detected:
        for part in np.array_split(padded, len(padded) // 512):
            detected.push_frame(rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, len(part)))
        detected.end_input()
        async for event in detected:
            if event.type is vad.VADEventType.END_OF_SPEECH:
                end = event.timestamp - event.silence_duration
                found.append(Stretch(end - event.speech_duration, end, short_pauses))
                short_pauses = 0
            elif event.type is vad.VADEventType.INFERENCE_DONE and event.speaking:
                silence = event.raw_accumulated_silence
                short_pauses += event.probability > QUIET_PROBABILITY and silence >= SHORTEST_PAUSE
    return found


async def _turns(file):
    if file.with_suffix(".json").exists():
        turns = await _of_two_speakers(file)
    else:
        channel = audio.read(file, SAMPLE_RATE)
        turns = [Turn(file.stem, "A", channel, await stretches_of(channel))]
    for at, turn in enumerate(turns):
        turn.asked, heard_until = turns[at - 1].heard if at else "", 0.0
        for stretch in turn.stretches:
            start, heard_until = max(stretch.start - LEAD_IN, heard_until), stretch.end + 0.05
            stretch.heard = await heard(turn.between(start, stretch.end + LEAD_OUT))
    if len(turns) == 1:
        turns[0].stretches = [stretch for stretch in turns[0].stretches if stretch.heard]
    return turns


async def _of_two_speakers(file):
    words, spoken = json.loads(file.with_suffix(".json").read_text()), []
    for speaker, channel in zip("AB", _channels(file), strict=True):
        own = [word for word in words if word["speaker"] == speaker]
        for stretch in await stretches_of(channel):
            # Otherwise it is a noise, or the other speaker coming through.
            if any(word["start"] < stretch.end and stretch.start < word["end"] for word in own):
                spoken.append(Turn(file.stem, speaker, channel, [stretch]))
    turns = []
    for turn in sorted(spoken, key=lambda turn: turn.stretches[0].start):
        # What is said wholly over the other's speech takes no turn.
        if turns and turn.stretches[0].end <= turns[-1].stretches[-1].end:
            continue
        if turns and turns[-1].speaker == turn.speaker:
            turns[-1].stretches += turn.stretches
        else:
            turns.append(turn)
    return turns


def _channels(file):
    with wave.open(str(file)) as wav:
        both, rate = np.frombuffer(wav.readframes(wav.getnframes()), np.int16), wav.getframerate()
    return [audio.decode(audio.as_wav(one, rate), file.name, SAMPLE_RATE) for one in both.reshape(-1, 2).T]
