"""Lists of people who are rung in turn, and how far each has got."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import calls
from knowledge.calls import Brief
from knowledge.database import Scope
from knowledge.text import optional_name
from policy.channels import Channel
from policy.consent import Mode
from policy.errors import NotFoundError

LATEST = "latest"
_RESTORED = "A restore paused it."
_IN_HAND = "It was being rung when a backup was made, and is not rung again."


class ListState(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    DONE = "done"


class EntryState(StrEnum):
    WAITING = "waiting"
    RINGING = "ringing"
    DONE = "done"


class Person(BaseModel, frozen=True):
    number: str
    name: str | None = None
    variables: dict[str, str] = {}


class Terms(BaseModel, frozen=True):
    """What holds for every call of a list."""

    agent_id: UUID
    granted_on: Channel | None = Field(None, exclude=True)
    line: str
    brief: Brief
    consent: Mode | None
    """Null for the line's."""
    most_tries: int
    retry_minutes: int


class CallList(Terms, frozen=True):
    """People who are rung in turn, as `call-list list` prints it."""

    id: UUID
    name: str
    """Empty until you give it one."""
    created_at: datetime
    state: ListState
    reason: str | None
    """Why it waits, or why it paused by itself."""
    waits_until: datetime | None
    people: int
    finished: int
    """How many will not be rung again."""


class Entry(BaseModel, frozen=True):
    """One person on a list."""

    id: UUID = Field(exclude=True)
    list_id: UUID = Field(exclude=True)
    objective: str = Field(exclude=True)
    position: int
    number: str
    name: str | None
    named_by_file: bool = Field(exclude=True)
    variables: dict[str, str]
    state: EntryState = Field(exclude=True)
    tries: int
    not_before: datetime | None
    """When they are next tried, at the earliest."""
    session_id: UUID | None
    """Of the latest call."""
    outcome: str | None = Field(exclude=True)
    problem: str | None


class ListRow(Entry, frozen=True):
    """One person on a list, with what came of ringing them."""

    status: str
    """waiting, ringing, cancelled, erased, or the status of the latest call."""
    called_at: datetime | None
    result: dict[str, Any]
    """Empty until they have been rung."""


class ListResults(CallList, frozen=True):
    """A list with its table of results, as `call-list show` prints it."""

    rows: list[ListRow]


async def add(scope: Scope, terms: Terms, people: Sequence[Person], state: ListState) -> UUID:
    list_id: UUID = await scope.value(
        "call_lists.add",
        *(terms.agent_id, terms.granted_on, terms.line, terms.brief, terms.consent),
        *(terms.most_tries, terms.retry_minutes, state),
    )
    await scope.run("call_lists.add_entries", list_id, list(people))
    return list_id


async def recent(scope: Scope, limit: int, before: tuple[datetime, UUID] | None = None) -> list[CallList]:
    return await scope.all(CallList, "call_lists.list", "", *(before or (None, None)), limit)


async def find(scope: Scope, wanted: UUID | str) -> CallList:
    """By its id or the start of that, or the latest."""
    start = str(wanted).strip().lower()
    start, most = ("", 1) if start == LATEST else (start or "none", 2)
    found = await scope.all(CallList, "call_lists.list", start, None, None, most)
    if len(found) != 1:
        cause = f"Several lists start with {start}." if found else f"There is no list {str(wanted)[:40]!r}."
        raise NotFoundError(cause, "`voice-agent call-list list` shows them.")
    return found[0]


async def locked(scope: Scope, list_id: UUID) -> CallList:
    """Nobody else moves it on or changes its state until the transaction ends."""
    await scope.run("call_lists.lock", list_id)
    return await find(scope, list_id)


async def rename(scope: Scope, wanted: UUID | str, name: str) -> CallList:
    found = await find(scope, wanted)
    await scope.run("call_lists.rename", found.id, optional_name(name, "list"))
    return await find(scope, found.id)


async def entries(scope: Scope, list_id: UUID) -> list[Entry]:
    return await scope.all(Entry, "call_lists.entries", list_id, [])


async def results(scope: Scope, wanted: UUID | str) -> ListResults:
    found = await find(scope, wanted)
    people = await entries(scope, found.id)
    rung = await calls.among(scope, [one.session_id for one in people if one.session_id])
    by_id = {call.session_id: call for call in rung}
    rows = []
    for one in people:
        call = by_id.get(one.session_id) if one.session_id else None
        unrung = "cancelled" if found.state is ListState.CANCELLED else "waiting"
        status = "ringing" if one.state is EntryState.RINGING else one.outcome or unrung
        rows.append(
            ListRow(
                **dict(one) | ({"not_before": None} if found.state is ListState.CANCELLED else {}),
                status=status,
                called_at=call.started_at if call else None,
                result=call.result if call else {},
            )
        )
    return ListResults(**dict(found), rows=rows)


async def set_state(
    scope: Scope, list_id: UUID, state: ListState, reason: str | None = None, until: datetime | None = None
) -> None:
    await scope.run("call_lists.set_state", list_id, state, reason, until)


async def change_entry(scope: Scope, entry: Entry, **changes: object) -> Entry:
    """Nothing is stored if the entry's try has been settled since it was read."""
    new = entry.model_copy(update=changes)
    values = (new.state, new.tries, new.not_before, new.session_id, new.outcome, new.problem)
    await scope.run("call_lists.set_entry", entry.id, entry.tries, *values)
    return new


async def note_call(scope: Scope, entry: Entry, session_id: UUID) -> None:
    """The entry's present try is this call."""
    await scope.run("call_lists.note_call", entry.id, entry.tries, session_id)


async def unfinished_like(scope: Scope, terms: Terms, people: Sequence[Person]) -> UUID | None:
    numbers = [one.number for one in people]
    found: UUID | None = await scope.value("call_lists.unfinished_like", terms.brief, numbers)
    return found


async def remove(scope: Scope, list_id: UUID) -> None:
    await scope.run("call_lists.remove", list_id)


async def of_numbers(scope: Scope, numbers: Sequence[str]) -> list[Entry]:
    """A person's entries on every list."""
    return await scope.all(Entry, "call_lists.entries", None, numbers)


async def erase(scope: Scope, numbers: Sequence[str]) -> int:
    """Takes a person off every list. A list that was theirs alone goes too, with its objective."""
    gone = await scope.records("call_lists.erase", numbers)
    await scope.run("call_lists.remove_empty", [row["list_id"] for row in gone])
    return len(gone)


async def due(scope: Scope, account_id: UUID | None = None) -> list[tuple[UUID, UUID]]:
    """Each list that has a step to take, after its account. Only the operator sees all accounts."""
    return [(row[0], row[1]) for row in await scope.records("call_lists.due", account_id)]


async def halt(scope: Scope) -> int:
    """In a restore. Returns how many lists it paused."""
    return len(await scope.records("call_lists.halt", _RESTORED, _IN_HAND))
