"""An agent's realtime model, behind its fallback. livekit-agents holds its session, and connects it again."""

import asyncio
import time
from typing import Any

from livekit.agents import llm

from knowledge.model_choices import Stage
from voice_agent.models.errors import Kind, ModelError
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Candidate, Failover, Observer


class Realtime:
    def __init__(self, factory: Factory, observer: Observer) -> None:
        self.failover = Failover[llm.RealtimeModel](Stage.REALTIME, factory, observer)
        self.failover.build_fallbacks()
        self._observer = observer
        self._candidates = [one for one in self.failover.candidates if one.model]
        models = self.failover.built
        self._adapter = llm.RealtimeModelFallbackAdapter(models) if models[1:] else None
        self.model = self._adapter or models[0]
        self._given_up: list[Any] = []
        self._switching: asyncio.Task[None] | None = None
        if self._adapter:
            self._adapter.on("realtime_availability_changed", self._on_availability)

    def on_error(self, event: llm.RealtimeModelError) -> ModelError | None:
        """Returns the error that the session cannot outlive, if this is one."""
        serving = self._serving()
        if serving.refused and event.recoverable:
            return None
        error = self.failover.note_failure(serving, event.error, time.monotonic())
        other = next((one for one in self._candidates if one is not serving and not one.refused), None)
        if not event.recoverable or (error.kind is Kind.REFUSED and not other):
            return self.failover.exhausted({serving: error})
        if other and (error.kind is Kind.REFUSED or serving.model in self._given_up):
            self.failover.announce(error, other.choice)
            if self._adapter and serving.model not in self._given_up:
                # The plugin would go on connecting to a model that is gone.
                self._switching = asyncio.create_task(self._adapter.restart_session(switch_model=True))
        self._observer.failed(error)
        return None

    def _serving(self) -> Candidate[llm.RealtimeModel]:
        serving = self.model.metrics_metadata
        return next(one for one in self._candidates if one.model and one.model.metrics_metadata == serving)

    def _on_availability(self, event: Any) -> None:
        """The adapter goes on to the next model by itself."""
        if not event.available:
            self._given_up.append(event.realtime_model)
