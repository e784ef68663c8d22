"""When the other side's turn is over, and how their audio comes in."""

import asyncio
from collections.abc import Sequence

from livekit.agents import LanguageCode, TurnHandlingOptions, inference, llm, room_io

from voice_agent.language.current import CurrentLanguage
from voice_agent.language.phrases import Phrasebook
from voice_agent.language.sentences import Ending, ending
from voice_agent.models.vad import VoiceDetector
from voice_agent.runtime.settings import Settings

_FIRST_SOUND_SECONDS = 0.05
# In one turn, on partial and on final transcripts together.
_EARLY_REPLIES = 5
# Of `pause_seconds`.
_SHARES = {Ending.ANSWER: 0.6, Ending.HANDOVER: 0.8, Ending.STATEMENT: 1.0}
# People look up the next group of a phone number, or wait for it to be written down.
HESITATION_SECONDS = 3.0


def wait_seconds(asked: str, said: str, phrases: Phrasebook, settings: Settings) -> float:
    """From the speaker's last sound to the earliest moment for a reply. `asked` is what the agent said before."""
    if settings.turn_detector != "words":
        return settings.pause_seconds
    if (kind := ending(asked, said, phrases)) in _SHARES:
        return _SHARES[kind] * settings.pause_seconds
    least = HESITATION_SECONDS if kind is Ending.HESITATION else 0
    return max(least, settings.unfinished_pause_seconds, settings.pause_seconds)


def last_exchange(messages: Sequence[llm.ChatMessage]) -> tuple[str, str]:
    """What the agent said last, and all that the user has said since. That can be several messages."""
    asked = said = ""
    for message in messages:
        if message.role == "assistant":
            asked, said = message.text_content or "", ""
        elif message.role == "user":
            said = f"{said} {message.text_content or ''}"
    return asked, said


class _ByWords:
    """A turn detector, as livekit-agents wants one."""

    model = provider = "words"

    def __init__(self, language: CurrentLanguage) -> None:
        self._language = language

    async def supports_language(self, language: LanguageCode | None) -> bool:
        return True

    async def unlikely_threshold(self, language: LanguageCode | None) -> float:
        return 0.5

    async def predict_end_of_turn(self, chat_ctx: llm.ChatContext, *, timeout: float | None = None) -> float:
        kind = ending(*last_exchange(chat_ctx.messages()), self._language.phrases)
        if kind is Ending.HESITATION:
            # The session knows only two lengths of pause. It cancels this one when the speaker goes on.
            await asyncio.sleep(HESITATION_SECONDS - VoiceDetector.min_silence_duration)
        return 1.0 if kind in _SHARES else 0.0


def turn_handling(settings: Settings, language: CurrentLanguage, *, realtime: bool) -> TurnHandlingOptions:
    """The detector and the way of interrupting are named: left open, livekit-agents may pick its cloud's."""
    options: TurnHandlingOptions = {
        "turn_detection": "realtime_llm",
        "interruption": {"mode": "vad", "discard_audio_if_uninterruptible": False},
    }
    if realtime:
        return options
    if settings.turn_detector == "audio":
        options["turn_detection"] = inference.TurnDetector(version="v1-mini")
    else:
        options["turn_detection"] = _ByWords(language) if settings.turn_detector == "words" else "vad"
    # The first sound pauses the agent. `Overlaps` and the recogniser then decide whether it stops or goes on.
    options["interruption"]["min_duration"] = _FIRST_SOUND_SECONDS
    options["endpointing"] = {"max_delay": settings.unfinished_pause_seconds}
    options["preemptive_generation"] = {
        "preemptive_tts": settings.speed_levers,
        "max_retries": _EARLY_REPLIES,
    }
    return options


def audio_input(settings: Settings, *, realtime: bool) -> room_io.AudioInputOptions:
    if settings.speed_levers and not realtime:
        # The voice detector's own rate, which is also what recognisers work at. Gain control wants tens of ms.
        return room_io.AudioInputOptions(sample_rate=16000, frame_size_ms=30)
    return room_io.AudioInputOptions()
