"""What a scripted client does, one thing after another."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from knowledge.journal.entries import Usage
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError, UnavailableError
from telephony.leg import KEYS
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import Selection, completed, label_without_url, local_voice
from voice_agent.runtime import audio, user_paths
from voice_agent.runtime.settings import Settings

_SAID_CHARACTERS = 2000


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Type:
    text: str


@dataclass(frozen=True)
class Play:
    samples: audio.Samples
    # What it says, if that is known.
    text: str | None = None


@dataclass(frozen=True)
class Press:
    keys: str


@dataclass(frozen=True)
class Over:
    """A clip that is played so long after the agent next begins to speak."""

    seconds: float
    clip: Play


Playable = Type | Play | Press | Over
Step = Say | Playable


def read(kind: str, value: str, settings: Settings) -> Step:
    """The step for `--audio`, `--over`, `--say`, `--type` or `--press`. A bad one is refused before anything starts."""
    if kind == "audio":
        return _clip(value, settings)
    if kind == "over":
        seconds, _, file = value.partition(":")
        if not (file and re.fullmatch(r"\d{1,3}(\.\d*)?|\.\d+", seconds.strip())):
            raise InvalidInputError(
                "--over takes a number of seconds and a file.", "Write it like 1.5:clip.wav."
            )
        return Over(float(seconds), _clip(file, settings))
    if kind == "press":
        keys = "".join(value.split())
        if not 0 < len(keys) <= 100 or keys.strip(KEYS):
            raise InvalidInputError(
                "--press takes up to 100 of the keys 0 to 9, * and #.", "Quote it, as in '1100#'."
            )
        return Press(keys)
    text = value.encode(errors="replace").decode().strip()
    limit = _SAID_CHARACTERS if kind == "say" else settings.typed_characters
    if not text or (kind == "say" and not any(character.isalnum() for character in text)):
        raise InvalidInputError(f"--{kind} was given no words.", "Give it a sentence.")
    if len(text) > limit:
        raise InvalidInputError(f"--{kind} takes at most {limit:,} characters.", "Give it in several steps.")
    return Say(text) if kind == "say" else Type(text)


def _clip(file: str, settings: Settings) -> Play:
    return Play(audio.read(user_paths.expanded(file), SAMPLE_RATE, settings.audio_seconds))


def voice_for(selection: Selection, language: str = "en") -> ModelChoice:
    """The voice of `--say`: the local one if it can be had, else the agent's own."""
    if catalog.has_libraries(Stage.TTS):
        return local_voice(language)
    return next(iter(selection.get(Stage.TTS, ())), completed(Stage.TTS, ModelChoice(provider=OPENAI)))


async def spoken(steps: Sequence[Step], voice: ModelChoice | None, keys: Keys) -> list[Playable]:
    playable: list[Playable] = []
    for step in steps:
        if isinstance(step, Say):
            assert voice, "a script that says something has a voice"
            step = await synthesised(step.text, voice, keys)
        playable.append(step)
    return playable


async def synthesised(
    text: str,
    voice: ModelChoice,
    keys: Keys,
    selection: Selection | None = None,
    on_used: Callable[[Usage], None] = lambda used: None,
) -> Play:
    """With the `selection` of an agent, its fallbacks stand in for the voice."""
    # Only now, since it takes seconds.
    from voice_agent.models.tts import recording  # noqa: PLC0415

    try:
        wav = await recording(text, {**(selection or {}), Stage.TTS: (voice,)}, keys, on_used)
    except UnavailableError as error:
        raise UnavailableError(
            f"The text could not be spoken: {error.cause}", "Run `voice-agent doctor`."
        ) from None
    return Play(
        await asyncio.to_thread(
            audio.decode, wav, f"The speech from {label_without_url(voice)}", SAMPLE_RATE
        ),
        text,
    )
