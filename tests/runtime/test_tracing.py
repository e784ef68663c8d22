import asyncio
import os
import sys
import uuid

import pytest
from opentelemetry import trace

from policy.errors import InvalidInputError
from tests.rig.collector import Collector, attributes
from tests.rig.waiting import eventually
from voice_agent.runtime import tracing
from voice_agent.runtime.spans import Export

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
URL = "http://127.0.0.1:9"


@pytest.fixture
async def collector(monkeypatch):
    async with Collector() as collector:
        monkeypatch.setenv(ENDPOINT, collector.url)
        yield collector


@pytest.mark.parametrize(
    ("variables", "on"),
    [
        ({}, False),
        ({"OTEL_SERVICE_NAME": "desk", ENDPOINT: " "}, False),
        ({ENDPOINT: URL}, True),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": URL}, True),
        ({"OTEL_TRACES_EXPORTER": "otlp"}, True),
        ({ENDPOINT: URL, "OTEL_SDK_DISABLED": "TRUE"}, False),
        ({ENDPOINT: URL, "OTEL_TRACES_EXPORTER": "none"}, False),
        ({ENDPOINT: URL, "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, None),
        ({"OTEL_TRACES_EXPORTER": "console"}, None),
        ({ENDPOINT: "collector:4318"}, None),
    ],
)
def test_only_the_standard_variables_turn_it_on_and_what_it_cannot_do_is_refused(monkeypatch, variables, on):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    if on is None:
        with pytest.raises(InvalidInputError, match="OTEL_"):
            tracing.is_configured()
    else:
        assert tracing.is_configured() is on


@pytest.mark.slow
async def test_while_it_is_off_a_runner_imports_none_of_the_sdk():
    code = (
        "import sys, voice_agent.runs.runner, voice_agent.runtime.tracing as tracing;"
        "sys.exit(tracing.is_configured() or 'opentelemetry.sdk.trace' in sys.modules)"
    )
    assert (
        await (await asyncio.create_subprocess_exec(sys.executable, "-c", code, env=os.environ)).wait() == 0
    )


async def test_nothing_that_a_library_puts_in_a_span_leaves_but_listed_numbers(collector, monkeypatch):
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", "deployment.environment.name=test")
    export, session_id = Export(), uuid.uuid4()
    library = export.provider.get_tracer("quetzal", "quetzal", attributes={"quetzal": 1})
    library.start_span("outside any session").end()
    root = export.begin(session_id)
    given = {
        "lk.e2e_latency": 0.5,
        "lk.response.ttft": "quetzal",
        "voice_agent.tool": "quetzal",
        "quetzal": 1,
    }
    link = trace.Link(root.get_span_context(), {"quetzal": 1})
    span = library.start_span("quetzal", trace.set_span_in_context(root), attributes=given, links=[link])
    span.add_event("quetzal")
    span.record_exception(ValueError("quetzal"))
    span.set_status(trace.StatusCode.ERROR, "quetzal")
    span.end()
    root.end()

    await asyncio.to_thread(export.close, 60)

    inner, outer = collector.spans()
    assert b"quetzal" not in b"".join(collector.bodies)
    assert (inner.name, inner.status.code, inner.parent_span_id) == ("other", 2, outer.span_id)
    assert attributes(inner) == {"session.id": str(session_id), "lk.e2e_latency": 0.5}
    assert attributes(collector.batches[0].resource) == {
        "service.name": "voice-agent",
        "deployment.environment.name": "test",
    }


@pytest.fixture
def as_a_new_process(monkeypatch):
    monkeypatch.setattr(tracing, "export", None)
    tracing.start.cache_clear()
    yield
    tracing.start.cache_clear()


@pytest.mark.usefixtures("as_a_new_process")
async def test_a_run_is_traced_and_ends_while_the_collector_hangs(collector, work, models, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "3600")
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "3600000")
    collector.answering.clear()
    models.replies.append("Quetzal.")

    async with work.runner():
        run = await work.over(await work.start("Say quetzal."))
    # The SDK alone would take 30 seconds.
    await asyncio.wait_for(tracing.finish(), 20)

    [session] = await eventually(lambda: collector.spans("session"))
    assert collector.spans("llm_request")
    assert (run.output, b"uetzal" in b"".join(collector.bodies)) == ("Quetzal.", False)
    assert attributes(session) == {
        "session.id": str(run.session_id),
        "voice_agent.channel": "scheduled",
        "voice_agent.end_reason": "done",
    }
