"""What of a span may leave the process.

A span is never edited and passed on. A new one is made from its times and from what is listed here, so whatever a later
livekit-agents adds stays behind.
"""

import threading
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Span, Status

_OURS = InstrumentationScope("voice-agent")
SPAN_NAMES = frozenset(
    {
        *("session", "tool", "failure"),
        *("agent_session", "session_start", "session_close", "start_agent_activity", "drain_agent_activity"),
        *("on_enter", "on_exit", "user_turn", "user_speaking", "eou_wait", "eou_detection"),
        *("on_user_turn_completed", "agent_turn", "agent_speaking", "function_tool", "realtime_inference"),
        *("llm_node", "llm_request", "llm_request_run", "tts_node", "tts_request", "tts_request_run"),
        *("llm_fallback_adapter", "tts_fallback_adapter", "tts_stream_adapter", "event_loop_blocked"),
    }
)
NUMBER_ATTRIBUTES = frozenset(
    {
        *("lk.transcription_delay", "lk.end_of_turn_delay", "lk.on_user_turn_completed_delay"),
        *("lk.response.ttft", "lk.response.ttfb", "lk.e2e_latency", "lk.interrupted", "lk.retry_count"),
        *("gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens", "gen_ai.usage.cache_read.input_tokens"),
    }
)
# Taken only from our own spans, which fill them from closed sets.
WORD_ATTRIBUTES = frozenset(
    f"voice_agent.{name}" for name in ("channel", "end_reason", "tool", "status", "stage")
)


class Export(SpanProcessor):
    """Sends the spans of sessions from a thread, through a queue that drops what it cannot hold."""

    def __init__(self) -> None:
        # No detector but the one for the operator's own variables: others add the command line and the host.
        self._resource = Resource({SERVICE_NAME: "voice-agent"}).merge(OTELResourceDetector().detect())
        self._sessions: dict[int, UUID] = {}
        self._batches = BatchSpanProcessor(OTLPSpanExporter())
        # It is not the global one, so no other library's spans come here.
        self.provider = TracerProvider(resource=self._resource, shutdown_on_exit=False)
        self.provider.add_span_processor(self)
        self.tracer = self.provider.get_tracer(_OURS.name)

    def begin(self, session_id: UUID) -> Span:
        """The root of the session's trace."""
        span = self.tracer.start_span("session", Context())
        if span.is_recording():
            self._sessions[span.get_span_context().trace_id] = session_id
        return span

    def on_end(self, span: ReadableSpan) -> None:
        if span.context is None or (session_id := self._sessions.get(span.context.trace_id)) is None:
            return
        if span.parent is None:
            del self._sessions[span.context.trace_id]
        ours = span.instrumentation_scope is not None and span.instrumentation_scope.name == _OURS.name
        self._batches.on_end(
            ReadableSpan(
                span.name if span.name in SPAN_NAMES else "other",
                span.context,
                span.parent,
                self._resource,
                {"session.id": str(session_id), **_allowed(span.attributes or {}, ours)},
                status=Status(span.status.status_code),
                start_time=span.start_time,
                end_time=span.end_time,
                instrumentation_scope=_OURS,
            )
        )

    def close(self, seconds: float) -> None:
        # The SDK's own would wait half a minute for a collector that does not answer.
        closing = threading.Thread(target=self._batches.shutdown, daemon=True)
        closing.start()
        closing.join(seconds)


def _allowed(attributes: Mapping[str, Any], ours: bool) -> dict[str, Any]:
    return {
        name: value
        for name, value in attributes.items()
        if (name in NUMBER_ATTRIBUTES and isinstance(value, int | float))
        or (ours and name in WORD_ATTRIBUTES)
    }
