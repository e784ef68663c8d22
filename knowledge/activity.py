"""An account's use and latency, by the days of its own time zone."""

from datetime import date

from pydantic import BaseModel

from knowledge.database import Scope
from knowledge.learning import preferences
from knowledge.usage import Spent


class Day(BaseModel, frozen=True):
    """A session and its tokens count on the day it began. A call's minutes count on the day they passed."""

    day: date
    input_tokens: int
    output_tokens: int
    voice_sessions: int
    phone_sessions: int
    # Those that were written in.
    chats: int
    # Attempts at tasks, subagents' tasks and learning.
    background_sessions: int
    inbound_minutes: float
    outbound_minutes: float


class Latency(BaseModel, frozen=True):
    # None for all the days together.
    day: date | None
    stage: str
    turns: int
    p50_ms: float
    p95_ms: float


class Today(BaseModel, frozen=True):
    """What the daily limits count."""

    tokens: int
    call_minutes: float
    dials: int
    learning_requests: int


async def by_day(scope: Scope, days: int) -> list[Day]:
    """Oldest first, up to today, and with the days on which nothing happened."""
    return await scope.all(Day, "activity.days", days)


async def latency(scope: Scope, days: int) -> list[Latency]:
    return await scope.all(Latency, "activity.latency", days)


async def today(scope: Scope) -> Today:
    """By the queries that enforce the limits."""
    [load] = await scope.records("calls.load", None, None)
    return Today(
        tokens=(await scope.one(Spent, "usage.today")).tokens,
        call_minutes=load["minutes"],
        dials=load["dials"],
        learning_requests=await preferences.spent_today(scope),
    )
