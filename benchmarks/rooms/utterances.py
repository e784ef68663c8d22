"""What the caller says: recordings of people or of the local voice, transcribed once by the local recogniser.

The model server answers with those transcripts, so no contender is handed cleaner text than a real recogniser gives.
"""

import hashlib
import random
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.rooms.models import REPLY
from benchmarks.turn_taking import dialogues
from voice_agent.conversation.clips import SAMPLE_RATE
from voice_agent.language.phrases import ENGLISH
from voice_agent.language.sentences import Ending, ending
from voice_agent.models.local import catalog
from voice_agent.models.local.stt import Transcriber
from voice_agent.models.local.tts import Voice
from voice_agent.runtime import audio

RATE = 24000
FLUENT = (
    "What's the weather like tomorrow?",
    "Remind me to call the dentist.",
    "Who was that plumber we used?",
    "Add milk to the shopping list.",
    "When did Caroline go camping?",
    "Yes, please.",
    "No, the other one.",
    "How long do I boil an egg?",
    "Cancel my three o'clock.",
    "What did Melanie paint last year?",
    "Thanks, that's all I needed.",
    "Can you say that again?",
    "Is anything due this week?",
    "Tell my sister I'm running late.",
    "Where did I park the car?",
    "I'd like a table for two.",
    "What was that book about?",
    "Make it half past seven.",
    "Did anyone call while I was out?",
    "Turn the heating off.",
    "Why did Jon close his account?",
    "Sounds good to me.",
    "What time is it in Tokyo?",
    "I don't eat peanuts.",
    "Who am I having lunch with?",
    "Actually, never mind.",
    "Read me my last message.",
    "How much was the gas bill?",
    "Move that to Friday.",
    "What does Gina sell in her store?",
    "Wake me up at six.",
    "Do I need an umbrella?",
    "Find me a pasta recipe.",
    "Is the pharmacy still open?",
)
# Of 10 ms each. Speech is what is within 26 dB of the loudest, and a pause is what a voice detector could end it at.
_WINDOW = RATE // 100
_SPEECH_SHARE = 0.05
_PAUSE_WINDOWS = 20
_PEAK = 14000
_MARGIN_SECONDS = 0.1
_LONGEST_SECONDS = 6


class Clip(NamedTuple):
    # From its first sound to its last.
    samples: np.ndarray
    transcript: str
    # What lies between its pauses, as (start, end, text), in seconds. Each was transcribed by itself.
    phrases: list[tuple[float, float, str]]

    @property
    def seconds(self):
        return len(self.samples) / RATE


def synthetic(settings):
    """They are kept, since the voice never says a thing twice alike."""
    folder = settings.home.folder("utterances")
    paths = {text: folder / f"{_digest(text.encode())}.wav" for text in FLUENT}
    if missing := {text: path for text, path in paths.items() if not path.exists()}:
        voice = Voice(catalog.location(settings.cache, "tts", catalog.DEFAULTS["tts"]), 1)
        for number, (text, path) in enumerate(missing.items()):
            spoken = b"".join(voice.speak(text, (1.0, 1.1, 1.2)[number % 3]))
            audio.write_wav(path, np.frombuffer(spoken, np.int16), RATE)
    return _clips(settings, [audio.read(path, RATE) for path in paths.values()])


async def human(settings, folder):
    """The short turns of a folder that `dialogues.py` reads, with their pauses, in a fixed and random order."""
    whole = [
        turn.between(turn.stretches[0].start - _MARGIN_SECONDS, turn.stretches[-1].end + _MARGIN_SECONDS)
        for turn in await dialogues.turns_in(folder)
        if turn.stretches and len(turn.samples) < _LONGEST_SECONDS * SAMPLE_RATE
    ]
    random.Random(0).shuffle(whole)
    return _clips(settings, [audio.decode(audio.as_wav(one, SAMPLE_RATE), "A turn", RATE) for one in whole])


def finished(clips):
    """Those for which our agent waits no longer than usual. A held turn would hide, or pass for, a slow one.

    None has a pause: among several callers, the model server may take one's upload for another's first phrase.
    """
    usual = (Ending.ANSWER, Ending.HANDOVER, Ending.STATEMENT)
    return [one for one in clips if len(one.phrases) == 1 and ending(REPLY, one.transcript, ENGLISH) in usual]


def _clips(settings, recordings):
    """Those in which the recogniser makes out no word are left out."""
    ears = cache(lambda: Transcriber(catalog.location(settings.cache, "stt", catalog.DEFAULTS["stt"]), 2))

    def transcript(samples):
        recording = audio.as_wav(samples, RATE)
        kept = settings.home.folder("utterances") / f"{_digest(recording)}.txt"
        if not kept.exists():
            kept.write_text(ears().transcribe(recording, "en").text)
        return kept.read_text()

    clips = []
    for recording in recordings:
        samples = (recording * (_PEAK / np.abs(recording.astype(float)).max())).astype(np.int16)
        spans = _speech_in(samples)
        spoken = [(start, end, text) for start, end in spans if (text := transcript(samples[start:end]))]
        if spoken:
            first, whole = spoken[0][0], samples[spoken[0][0] : spoken[-1][1]]
            phrases = [((start - first) / RATE, (end - first) / RATE, text) for start, end, text in spoken]
            clips.append(Clip(whole, transcript(whole), phrases))
    return clips


def _speech_in(samples):
    """As (start, end), in samples."""
    levels = samples[: len(samples) // _WINDOW * _WINDOW].reshape(-1, _WINDOW).std(axis=1)
    loud = np.flatnonzero(levels > _SPEECH_SHARE * levels.max())
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_WINDOWS) + 1)
    return [(int(run[0]) * _WINDOW, int(run[-1] + 1) * _WINDOW) for run in runs]


def _digest(content):
    return hashlib.sha256(content).hexdigest()[:16]
