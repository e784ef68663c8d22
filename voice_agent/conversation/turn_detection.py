"""When the other side's turn is over, and how their audio comes in."""

from livekit.agents import LanguageCode, TurnHandlingOptions, inference, llm, room_io

from policy.phrases import Phrasebook
from voice_agent.language.sentences import is_unfinished
from voice_agent.runtime.settings import Settings


class _ByWords:
    """A turn detector, as livekit-agents wants one."""

    model = provider = "words"

    def __init__(self, phrases: Phrasebook) -> None:
        self._phrases = phrases

    async def supports_language(self, language: LanguageCode | None) -> bool:
        return True

    async def unlikely_threshold(self, language: LanguageCode | None) -> float:
        return 0.5

    async def predict_end_of_turn(self, chat_ctx: llm.ChatContext, *, timeout: float | None = None) -> float:
        return 0.0 if is_unfinished(chat_ctx.messages()[-1].text_content or "", self._phrases) else 1.0


def turn_handling(settings: Settings, phrases: Phrasebook, *, realtime: bool) -> TurnHandlingOptions:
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
        options["turn_detection"] = _ByWords(phrases) if settings.turn_detector == "words" else "vad"
    options["endpointing"] = {"max_delay": settings.unfinished_pause_seconds}
    options["preemptive_generation"] = {"preemptive_tts": settings.speed_levers}
    return options


def audio_input(settings: Settings, *, whole_utterances: bool) -> room_io.AudioInputOptions:
    if settings.speed_levers and whole_utterances:
        # The voice detector's own rate, which is also what recognisers work at. Gain control wants tens of ms.
        return room_io.AudioInputOptions(sample_rate=16000, frame_size_ms=30)
    return room_io.AudioInputOptions()
