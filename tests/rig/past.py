"""Conversations and calls that have already happened."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from knowledge import accounts, calls, history, lines, sessions
from knowledge.journal.call_entries import ConsentGiven, Progress
from knowledge.journal.entries import End, Turn
from policy.history import Limits

LIMITS = Limits(days=7, most_days=31, page=100)


def ago(**length):
    return datetime.now(UTC) - timedelta(**length)


def said(text, role="user", **more):
    return Turn(role=role, text=text, **more)


async def talked(scope, agent, *entries, at=None, imported_as=None, speakers=()):
    session_id = uuid4()
    await scope.connection.execute(
        "INSERT INTO sessions (id, agent_id, channel, status, started_at, imported_as, speakers)"
        " VALUES ($1, $2, 'owner_voice', 'active', $3, $4, $5)",
        *(session_id, agent.id, at or ago(hours=1), imported_as, speakers),
    )
    for entry in entries:
        await entry.write(scope, session_id)
    return session_id


async def rang(scope, agent, number, *entries, consent):
    """The entries are stored as the recorder would store them."""
    line = await lines.put(scope, agent.id, "+12025550100", lines.Options(consent="ask"), b"")
    session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, number)
    answer = ConsentGiven(
        status="granted" if consent else "declined", wording="May I?", method="keypad", at=ago(hours=1)
    )
    for entry in (
        Progress(answered_at=ago(seconds=30)),
        answer,
        *entries,
        End(reason=sessions.EndReason.HUNG_UP),
    ):
        if kept := entry if consent else entry.without_speech():
            await kept.write(scope, session.id)
    return session.id


async def searched(scope, **wanted):
    return await history.search(
        scope, await accounts.current(scope), history.Search(**{"limit": 100} | wanted), LIMITS
    )
