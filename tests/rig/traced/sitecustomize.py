"""Installs a tracer that writes every span to SPAN_FILE, as an operator's instrumentation would."""

import os

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

provider = TracerProvider()
spans = open(os.environ["SPAN_FILE"], "a")  # noqa: PTH123, SIM115
provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=spans)))
trace.set_tracer_provider(provider)
with trace.get_tracer(__name__).start_as_current_span("the tracer works"):
    pass
