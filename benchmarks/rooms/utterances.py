"""What the caller says: recordings of people or of the local voice, transcribed once by the local recogniser.

The model server answers with those transcripts, so no contender is handed cleaner text than a real recogniser gives.
"""

import hashlib
from functools import cache
from typing import NamedTuple

import numpy as np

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
    return recorded(settings, paths.values())


def recorded(settings, paths):
    """Each file is one whole turn. Those in which the recogniser makes out no word are left out."""
    ears = cache(lambda: Transcriber(catalog.location(settings.cache, "stt", catalog.DEFAULTS["stt"]), 2))

    def transcript(samples):
        recording = audio.as_wav(samples, RATE)
        kept = settings.home.folder("utterances") / f"{_digest(recording)}.txt"
        if not kept.exists():
            kept.write_text(ears().transcribe(recording, "en").text)
        return kept.read_text()

    clips = []
    for path in paths:
        samples = audio.read(path, RATE)
        spans = speech_in(samples := (samples * (_PEAK / np.abs(samples / 1).max())).astype(np.int16))
        spoken = [(start, end, text) for start, end in spans if (text := transcript(samples[start:end]))]
        if spoken:
            first, whole = spoken[0][0], samples[spoken[0][0] : spoken[-1][1]]
            phrases = [((start - first) / RATE, (end - first) / RATE, text) for start, end, text in spoken]
            clips.append(Clip(whole, transcript(whole), phrases))
    return clips


def speech_in(samples):
    """As (start, end), in samples."""
    levels = samples[: len(samples) // _WINDOW * _WINDOW].reshape(-1, _WINDOW).std(axis=1)
    loud = np.flatnonzero(levels > _SPEECH_SHARE * levels.max())
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_WINDOWS) + 1)
    return [(int(run[0]) * _WINDOW, int(run[-1] + 1) * _WINDOW) for run in runs]


def _digest(content):
    return hashlib.sha256(content).hexdigest()[:16]
