"""Health, readiness and Prometheus metrics. Every label is one of the product's own words, and never a user's."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal
from uuid import UUID

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from pydantic import BaseModel

from knowledge import schema
from knowledge.metrics import gauge
from policy.errors import UnavailableError
from voice_agent.web.routing import Download, RequestContext, Routes

routes = Routes("Health", prefix="")

PROBES = ("/healthz", "/readyz")
_READY_SECONDS = 3
# By their names in `knowledge.metrics`.
GAUGES = {
    "live_sessions": "Sessions that are going on, by channel.",
    "day_sessions": "Sessions that began in the last 24 hours and are over, by channel and end_reason.",
    "day_tool_calls": "Tool calls in the last 24 hours, by status.",
    "day_errors": "Errors in sessions in the last 24 hours, by stage.",
    "day_tokens": "Model tokens of the sessions that began in the last 24 hours, by stage.",
    "hour_latency_seconds": "Latency of the last hour's turns, by stage and percentile.",
    "open_runs": "Runs that are queued or running, by kind and status.",
    "oldest_queued_run_seconds": "How long the oldest run that may start has waited.",
    "gateway_lines": "Lines with a registration or a carrier, by state, which is `ready` or says what is wrong.",
    "pending": "Approvals, improvements and notices that wait for the owner, by what.",
}
COUNTERS = {
    "http_requests": "Requests to this server's API, by method, route and status.",
    "http_request_seconds": "The time that those requests took.",
}


class Health(BaseModel, frozen=True):
    status: Literal["ok"] = "ok"


class Requests:
    """Of this process, by account."""

    def __init__(self) -> None:
        self._counts: dict[UUID, Counter[tuple[str, str, str]]] = defaultdict(Counter)
        self._seconds: dict[UUID, dict[tuple[str, str, str], float]] = defaultdict(lambda: defaultdict(float))

    def count(self, account_id: UUID, method: str, route: str, status: int, seconds: float) -> None:
        self._counts[account_id][method, route, str(status)] += 1
        self._seconds[account_id][method, route, str(status)] += seconds

    def of(self, account_id: UUID) -> Iterable[Metric]:
        counted: list[Mapping[Any, float]] = [self._counts[account_id], self._seconds[account_id]]
        for (name, about), values in zip(COUNTERS.items(), counted, strict=True):
            family = CounterMetricFamily(f"voice_agent_{name}", about, labels=["method", "route", "status"])
            for labels, value in values.items():
                family.add_metric(labels, value)
            yield family


class _Collected(list[Metric]):
    def collect(self) -> Iterable[Metric]:
        return self


REQUESTS = web.AppKey("requests", Requests)


@routes.get("/healthz", public=True)
async def health(ctx: RequestContext) -> Health:
    """The process answers."""
    return Health()


@routes.get("/readyz", public=True)
async def readiness(ctx: RequestContext) -> Health:
    """Postgres answers too."""
    try:
        async with asyncio.timeout(_READY_SECONDS), ctx.database.operator() as scope:
            await schema.version(scope)
    except (TimeoutError, UnavailableError):
        raise UnavailableError("Postgres does not answer.") from None
    return Health()


@routes.get("/metrics")
async def metrics(ctx: RequestContext) -> Download:
    """The account's metrics, in Prometheus's text format."""
    found = _Collected(ctx.request.app[REQUESTS].of(ctx.account_id))
    async with ctx.scope() as scope:
        for name, about in GAUGES.items():
            label_names, samples = await gauge(scope, name)
            family = GaugeMetricFamily(f"voice_agent_{name}", about, labels=label_names)
            for labels, value in samples:
                family.add_metric(labels, value)
            found.append(family)
    return Download(generate_latest(found), CONTENT_TYPE_PLAIN_0_0_4)
