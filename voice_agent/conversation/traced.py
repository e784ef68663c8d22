"""A recorder that also gives its session a trace, with the outcomes that a call without consent would keep."""

import time
from typing import Any

from opentelemetry import context, trace

from knowledge.journal.entries import Entry, Failure, ToolEvent, ToolStatus
from knowledge.journal.recorder import Recorder
from knowledge.model_choices import Stage
from knowledge.sessions import EndReason
from voice_agent.runtime import tracing

_STAGES = frozenset({*Stage, "session", "run", "recall", "journal"})
_UNFINISHED = (ToolStatus.HELD, ToolStatus.RUNNING)
_FAILED = (ToolStatus.FAILED, ToolStatus.TIMED_OUT, ToolStatus.UNKNOWN)


class TracedRecorder(Recorder):
    def __init__(self, *arguments: Any, **limits: Any) -> None:
        super().__init__(*arguments, **limits)
        assert tracing.export
        self._tracer = tracing.export.tracer
        self._span = tracing.export.begin(self.session.id)
        self._span.set_attribute("voice_agent.channel", self.session.channel.value)
        self._in_span = trace.set_span_in_context(self._span)
        # For the rest of the session's task, so that livekit-agents puts its spans under this one.
        context.attach(self._in_span)

    def record(self, given: Entry) -> None:
        super().record(given)
        if isinstance(given, ToolEvent) and given.status not in _UNFINISHED:
            attributes = {
                "voice_agent.tool": given.without_speech().tool,
                "voice_agent.status": given.status.value,
            }
            self._note("tool", attributes, given.duration_ms or 0, failed=given.status in _FAILED)
        elif isinstance(given, Failure):
            stage = str(given.stage) if given.stage in _STAGES else "other"
            self._note("failure", {"voice_agent.stage": stage}, 0, failed=not given.recovered)

    async def close(self, reason: EndReason, *arguments: Any, **waiting: Any) -> None:
        if self._span.is_recording():
            self._span.set_attribute("voice_agent.end_reason", reason.value)
            if reason is EndReason.ERROR:
                self._span.set_status(trace.StatusCode.ERROR)
            self._span.end()
        await super().close(reason, *arguments, **waiting)

    def _note(self, name: str, attributes: dict[str, str], milliseconds: int, *, failed: bool) -> None:
        began = time.time_ns() - milliseconds * 1_000_000
        span = self._tracer.start_span(name, self._in_span, attributes=attributes, start_time=began)
        if failed:
            span.set_status(trace.StatusCode.ERROR)
        span.end()
