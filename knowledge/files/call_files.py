"""Calls as CSV: their outcomes, and of their words only what is kept with the outcome."""

from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from knowledge import accounts
from knowledge.calls import Call
from knowledge.database import Database
from knowledge.files import csv_text
from knowledge.journal import session_list

_BATCH = 500
_HEADINGS = (
    *("session_id", "started_at", "agent", "direction", "line", "number", "contact", "status", "end_reason"),
    *("seconds", "consent", "objective", "result", "messages", "summary", "problem", "intake"),
    "consent_answer",
)


async def written(database: Database, account_id: UUID, filters: session_list.Filters) -> str:
    """Newest first, with times in the account's zone."""
    async with database.account(account_id) as scope:
        zone = ZoneInfo((await accounts.current(scope)).time_zone)
    parts = [csv_text.BOM, csv_text.written([_HEADINGS])]
    after: tuple[datetime, UUID] | None = None
    filters = filters._replace(source=filters.source or session_list.Source.PHONE)
    while True:
        async with database.account(account_id) as scope:
            rows = await session_list.page(scope, filters, after, _BATCH)
        parts.append(
            csv_text.written(
                _cells(row.call, row.agent, zone) for row in rows if row.call and not row.is_test
            )
        )
        if len(rows) < _BATCH:
            return "".join(parts)
        after = (rows[-1].started_at, rows[-1].session_id)


def _cells(call: Call, agent: str, zone: ZoneInfo) -> tuple[object, ...]:
    return (
        *(call.session_id, call.started_at.astimezone(zone).isoformat(timespec="seconds"), agent),
        *(call.direction, call.line_number, call.number, call.contact, call.status, call.end_reason),
        *(call.seconds, call.consent.status, call.brief and call.brief.objective),
        "\n".join(f"{name}: {value}" for name, value in call.result.items()),
        *("\n".join(call.messages), call.summary, call.problem, "\n".join(map(str, call.intake))),
        call.consent.answer,
    )
