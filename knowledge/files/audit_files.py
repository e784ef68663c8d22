"""The audit log as CSV."""

from collections.abc import Iterable

from knowledge.audit import Decision
from knowledge.files import csv_text


def as_csv(decisions: Iterable[Decision]) -> bytes:
    rows = [Decision.model_fields, *(decision.model_dump(mode="json").values() for decision in decisions)]
    return (csv_text.BOM + csv_text.written(rows)).encode()
