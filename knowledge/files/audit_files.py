"""The audit log as CSV."""

import csv
import io
import re
from collections.abc import Iterable

from knowledge.audit import Decision

_FORMULA = re.compile(r"[\t\r\n]|[\s']*[=+\-@]")


def as_csv(decisions: Iterable[Decision]) -> bytes:
    """A server names its own tools, so a cell that a spreadsheet would run is marked as text."""
    written = io.StringIO()
    writer = csv.writer(written, quoting=csv.QUOTE_ALL)
    writer.writerow(Decision.model_fields)
    for decision in decisions:
        cells = (value or "" for value in decision.model_dump(mode="json").values())
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return written.getvalue().encode("utf-8-sig")
