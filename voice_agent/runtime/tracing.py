"""OpenTelemetry, which is off unless the standard variables name a collector."""

import asyncio
import os
from functools import cache
from typing import TYPE_CHECKING

from policy.errors import InvalidInputError

if TYPE_CHECKING:
    from voice_agent.runtime.spans import Export

# What a process that has nothing else left to do gives its last spans.
_LAST_SECONDS = 1

export: "Export | None" = None


def is_configured() -> bool:
    exporter = _given("OTEL_TRACES_EXPORTER")
    endpoint = _given("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or _given("OTEL_EXPORTER_OTLP_ENDPOINT")
    if _given("OTEL_SDK_DISABLED") == "true" or exporter == "none" or not (endpoint or exporter):
        return False
    protocol = _given("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or _given("OTEL_EXPORTER_OTLP_PROTOCOL")
    if exporter not in ("", "otlp") or protocol not in ("", "http/protobuf"):
        raise InvalidInputError(
            "Traces are sent only as OTLP over HTTP.",
            "Set OTEL_TRACES_EXPORTER=otlp and OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, or OTEL_SDK_DISABLED=true.",
        )
    if endpoint and not endpoint.startswith(("http://", "https://")):
        raise InvalidInputError(
            "The collector's address has no http:// or https://.",
            "Set OTEL_EXPORTER_OTLP_ENDPOINT to one like http://127.0.0.1:4318.",
        )
    return True


@cache
def start() -> None:
    """Before a process's first session, also if tracing is off."""
    global export
    from livekit.agents import telemetry  # noqa: PLC0415
    from opentelemetry.trace import NoOpTracerProvider  # noqa: PLC0415

    if is_configured():
        from voice_agent.runtime.spans import Export  # noqa: PLC0415

        export = Export()
    # Left to itself, livekit-agents hands the whole conversation to any tracer that a library installs.
    telemetry.set_tracer_provider(export.provider if export else NoOpTracerProvider(), allow_pii=False)


async def finish() -> None:
    if export:
        await asyncio.to_thread(export.close, _LAST_SECONDS)


def _given(name: str) -> str:
    return os.environ.get(name, "").strip().lower()
