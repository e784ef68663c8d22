"""An account's gauges. Each is a query of `sql/metrics.sql`, whose last column is the value."""

from typing import NamedTuple

from knowledge.database import Scope


class Gauge(NamedTuple):
    label_names: list[str]
    # The labels of each, and its value.
    samples: list[tuple[list[str], float]]


async def gauge(scope: Scope, name: str) -> Gauge:
    rows = await scope.records(f"metrics.{name}")
    return Gauge(list(rows[0].keys())[:-1] if rows else [], [(labels, value) for *labels, value in rows])
