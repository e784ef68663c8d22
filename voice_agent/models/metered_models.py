"""The models of one factory that run on the operator's keys for another account.

What is sent to a stream is counted as it is sent: not every plugin reports a stream's use, and none reports a
sentence that was interrupted. A chat model's tokens are counted in `chat_model.py`.
"""

from collections.abc import Callable
from typing import Any

from livekit import rtc

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models.errors import ModelError, classify
from voice_agent.models.meter import Meter

# Voices are paid by the character. This many take about a second to say.
_CHARACTERS_PER_SECOND = 15


class MeteredModels:
    def __init__(self, meter: Meter, on_cut_off: Callable[[ModelError], None]) -> None:
        """`on_cut_off` is told when a model that listens for a whole session may go on no longer."""
        self.meter = meter
        self._on_cut_off = on_cut_off
        self._models: list[Any] = []
        self._listening: dict[Stage, ModelChoice] = {}

    def __contains__(self, model: object) -> bool:
        return any(one is model for one in self._models)

    def add(self, stage: Stage, choice: ModelChoice, model: Any) -> None:
        self.meter.open(self, self._cut_off_if_refused)
        self._models.append(model)
        if stage is Stage.REALTIME:
            _after(model, "session", lambda session: self._count_session(choice, session))
        elif stage is Stage.STT:
            model.on("metrics_collected", self._count_request)
            _after(model, "stream", lambda stream: self._count_audio(stage, choice, stream, "push_frame"))
        elif stage is Stage.TTS:
            model.on("metrics_collected", self._count_request)
            _after(model, "stream", self._count_text)

    async def aclose(self) -> None:
        await self.meter.close(self)

    def _count_request(self, metrics: Any) -> None:
        if metrics.streamed:
            return
        if metrics.type == "tts_metrics":
            self.meter.add(speech_seconds=metrics.characters_count / _CHARACTERS_PER_SECOND)
        else:
            self.meter.add(speech_seconds=metrics.audio_duration)

    def _count_session(self, choice: ModelChoice, session: Any) -> None:
        session.on(
            "metrics_collected", lambda metrics: self.meter.add(tokens=getattr(metrics, "total_tokens", 0))
        )
        self._count_audio(Stage.REALTIME, choice, session, "push_audio")

    def _count_audio(self, stage: Stage, choice: ModelChoice, stream: Any, method: str) -> None:
        push = getattr(stream, method)

        def counted(frame: rtc.AudioFrame) -> None:
            self.meter.add(speech_seconds=frame.duration)
            push(frame)

        setattr(stream, method, counted)
        self._listening[stage] = choice

    def _count_text(self, stream: Any) -> None:
        push = stream.push_text

        def counted(text: str) -> None:
            self.meter.add(speech_seconds=len(text) / _CHARACTERS_PER_SECOND)
            push(text)

        stream.push_text = counted

    def _cut_off_if_refused(self) -> None:
        for stage, choice in list(self._listening.items()):
            if refusal := self.meter.refusal(stage):
                del self._listening[stage]
                self._on_cut_off(classify(refusal, stage, choice))


def _after(model: Any, method: str, then: Callable[[Any], None]) -> None:
    """livekit-agents calls these methods itself, and tells nobody what they return."""
    make = getattr(model, method)

    def made(*arguments: Any, **keywords: Any) -> Any:
        then(result := make(*arguments, **keywords))
        return result

    setattr(model, method, made)
