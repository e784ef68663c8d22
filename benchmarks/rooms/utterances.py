"""What the caller says: spoken by the local voice, and transcribed once by the local recogniser.

The model server answers with those transcripts, so no contender is handed cleaner text than a real recogniser gives.
"""

import hashlib
import json
from typing import NamedTuple

import numpy as np

from voice_agent.models.local import catalog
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
# People stop to think before a name or a time. Some of the first parts would be whole sentences by themselves.
HESITANT = (
    ("Remind me to", "water the plants."),
    ("Can you call", "my brother?"),
    ("Book a table for", "Saturday night."),
    ("What was the name of that", "Italian place?"),
    ("I need eggs and", "some coffee."),
    ("Set an alarm", "for seven."),
    ("Send a message to my", "landlord."),
    ("When did we last", "see the doctor?"),
    ("Move my meeting", "to next week."),
    ("I was wondering if", "it will rain."),
    ("How far is the", "train station?"),
    ("Tell me about", "my plans today."),
    ("Put the dentist in my", "calendar."),
    ("Could you look up", "their number?"),
    ("I think it was", "on Tuesday."),
    ("What's the best way to", "clean an oven?"),
    ("Let's invite", "the neighbours."),
    ("How much did I spend on", "groceries?"),
    ("Is there a train", "after ten?"),
    ("I'm looking for a", "birthday present."),
    ("Don't let me forget", "the passports."),
    ("It's either Monday or", "Wednesday."),
    ("Write down that I owe", "twenty dollars."),
)


class Clip(NamedTuple):
    # From its first sound to its last.
    samples: np.ndarray
    transcript: str

    @property
    def seconds(self):
        return len(self.samples) / RATE


class Hesitation(NamedTuple):
    before: Clip
    after: Clip


def load(settings):
    """The fluent clips and the hesitant ones. They are kept, since the voice never says a thing twice alike."""
    texts = [*FLUENT, *(part for before, after in HESITANT for part in (f"{before},", after))]
    folder = settings.home.folder("utterances")
    paths = {text: folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.wav" for text in texts}
    if missing := {text: path for text, path in paths.items() if not path.with_suffix(".json").exists()}:
        _record(settings.cache, missing)
    clips = [
        Clip(audio.read(path, RATE), json.loads(path.with_suffix(".json").read_text()))
        for path in paths.values()
    ]
    parts = clips[len(FLUENT) :]
    return clips[: len(FLUENT)], list(map(Hesitation, parts[::2], parts[1::2]))


def _record(cache, paths):
    from voice_agent.models.local.stt import Transcriber
    from voice_agent.models.local.tts import Voice

    voice = Voice(catalog.location(cache, "tts", catalog.DEFAULTS["tts"]), 1)
    ears = Transcriber(catalog.location(cache, "stt", catalog.DEFAULTS["stt"]), 1)
    for number, (text, path) in enumerate(paths.items()):
        samples = np.frombuffer(b"".join(voice.speak(text, (1.0, 1.1, 1.2)[number % 3])), np.int16) // 2
        sounding = np.flatnonzero(np.abs(samples) > 300)
        audio.write_wav(path, samples[sounding[0] : sounding[-1]], RATE)
        path.with_suffix(".json").write_text(json.dumps(ears.transcribe(path.read_bytes(), "en").text))
