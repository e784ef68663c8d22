"""The events that an agent's roles have yet to handle, in the order in which they happened."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import calls
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import origins
from knowledge.fleet.origins import Origin
from policy.consent import Status
from policy.errors import RefusedError

BOOT, CALL_ENDED, MESSAGE_TAKEN = "boot", "call_ended", "message_taken"
PARENT_MESSAGE, CHILD_MESSAGE = "parent_message", "child_message"
BUILT_IN = frozenset({BOOT, CALL_ENDED, MESSAGE_TAKEN, PARENT_MESSAGE, CHILD_MESSAGE})
_MOST_WAITING = 10_000


class QueuedEvent(BaseModel, frozen=True):
    id: int
    name: str
    sender: str | None
    data: dict[str, Any]
    session_id: UUID | None
    speech: bool
    at: datetime
    handed: list[str]
    in_hand: str | None


class Contents(NamedTuple):
    data: dict[str, Any]
    origin: Origin


async def post(
    scope: Scope, to: Agent, name: str, data: Mapping[str, Any], origin: Origin, sender: str | None = None
) -> None:
    """Its name is one that a role's source has, so an event without data holds no speech."""
    if not await scope.value("fleet.handles", to.id, name):
        raise RefusedError(f"No role of {to.name} handles that event.", "Give one a method on_NAME for it.")
    origin = origin._replace(speech=origin.speech and bool(data))
    await origins.refuse_without_consent(scope, origin)
    if await waiting(scope, to.id) >= _MOST_WAITING:
        raise RefusedError(f"{to.name} has {_MOST_WAITING:,} events waiting, and takes no more from roles.")
    await scope.run("fleet.post_event", to.id, name, sender, data, *origin)


async def waiting(scope: Scope, agent_id: UUID) -> int:
    return int(await scope.value("fleet.count_events", agent_id))


async def discard(scope: Scope, agent_id: UUID) -> int:
    return len(await scope.records("fleet.discard_events", agent_id))


async def next_for(scope: Scope, agent_id: UUID, host: bytes) -> QueuedEvent | None:
    """None also while the agent holds its events, and for a host that has lost the agent."""
    if not await scope.value("fleet.may_handle", agent_id, host):
        return None
    return await scope.first(QueuedEvent, "fleet.next_event", agent_id)


async def mark_dispatched(scope: Scope, event: QueuedEvent, role: str | None, seconds: float = 0) -> bool:
    """Noted before a role is given it, and with None once it is done. False if it has been erased."""
    return bool(await scope.value("fleet.hand_event", event.id, role, seconds))


async def forget(scope: Scope, event: QueuedEvent) -> None:
    await scope.run("fleet.forget_event", event.id)


async def contents(scope: Scope, event: QueuedEvent) -> Contents | None:
    """A call's own events are filled in now, with what its consent still allows. None if nothing is left."""
    if event.name not in (CALL_ENDED, MESSAGE_TAKEN):
        return Contents(event.data, Origin(event.session_id, event.speech))
    assert event.session_id
    call = await calls.get(scope, event.session_id)
    if event.name == MESSAGE_TAKEN:
        text = await scope.value("fleet.message", call.session_id, event.data["message"])
        data = {"text": text, "number": call.number, "contact": call.contact, "line_number": call.line_number}
        return None if text is None else Contents(data, Origin(call.session_id))
    turns = [
        {"role": row["role"], "text": row["text"]}
        for row in await scope.records("journal.turns", call.session_id)
        if not call.by_owner
    ]
    speech = bool(turns) or call.consent.status is Status.GRANTED
    return Contents(
        call.for_programs().model_dump(mode="json") | {"turns": turns}, Origin(call.session_id, speech)
    )
