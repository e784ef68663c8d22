"""An agent's recogniser, behind its fallback."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Any

from livekit import rtc
from livekit.agents import inference, stt

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models.errors import Kind, ModelError
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Candidate, Failover, Observer


class Recognizer:
    def __init__(
        self, factory: Factory, observer: Observer, on_lost: Callable[[ModelError], None] = lambda error: None
    ) -> None:
        """`on_lost` is told when no stream is to be had."""
        self._on_lost = on_lost
        self.failover = Failover[stt.STT[Any]](Stage.STT, factory, observer)
        self._factory = factory
        self._observer = observer
        models = self.failover.built
        # If so, livekit-agents holds the stream, and connects it again. Otherwise whole utterances go to `recognize`.
        self.streams = all(model.capabilities.streaming for model in models) or any(
            not model.capabilities.offline_recognize for model in models
        )
        self.model = models[0]
        # Whether the stream has failed since it last gave words.
        self.reconnecting = False
        if not self.streams:
            return
        if models[1:]:
            deadline = factory.keys.settings.model_deadline_seconds
            self.model = stt.FallbackAdapter(
                models, vad=inference.VAD(), attempt_timeout=deadline, max_retry_per_stt=0
            )
        for candidate in self.failover.candidates:
            if candidate.model:
                candidate.model.on("error", partial(self._on_stream_error, candidate))

    async def recognize(self, frames: list[rtc.AudioFrame]) -> stt.SpeechEvent:
        """Raises ModelError."""

        async def request(model: stt.STT[Any], choice: ModelChoice) -> AsyncGenerator[stt.SpeechEvent]:
            options = self._factory.one_attempt(choice)
            async with asyncio.timeout(options.timeout):
                heard = await model.recognize(frames, conn_options=options)
            yield heard

        async with contextlib.aclosing(self.failover.stream(request)) as answers:
            return await anext(answers)

    def heard_words(self) -> None:
        """From the stream."""
        if self.reconnecting:
            self.reconnecting = False
            first, *others = (one for one in self.failover.candidates if one.model)
            serving = next((one for one in others if one.model and one.model.model == self.model.model), None)
            if first.error and serving:
                self.failover.announce(first.error, serving.choice)
            for candidate in (first, *others):
                if not candidate.refused:
                    candidate.reset()

    def _on_stream_error(self, candidate: Candidate[stt.STT[Any]], event: stt.STTError) -> None:
        self.reconnecting = True
        now, outage = time.monotonic(), self._factory.keys.settings.model_outage_seconds
        # A stream that only reconnects now and then, with nobody speaking, is not down.
        if candidate.error and not candidate.refused and now - candidate.retry_at > outage:
            candidate.reset()
        error = self.failover.note_failure(candidate, event.error, now)
        if error.kind is Kind.BAD_REQUEST:
            # Every stream is opened with the same request.
            error.kind, candidate.error = Kind.REFUSED, error
        streams = [one for one in self.failover.candidates if one.model]
        if all(one.refused or now - one.failing_since >= outage for one in streams):
            self._on_lost(self.failover.exhausted({}))
        else:
            self._observer.failed(error)
