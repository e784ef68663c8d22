"""A worker's requests to ring someone, for a gateway or, on a local line, for `call simulate --answer`.

A gateway takes a request, joins its room, and only then uses it up and dials. So a worker that withdraws a request
has either stopped the dial, or finds the leg in the room and can put it out. A crash anywhere loses the dial.
"""

from collections.abc import Collection
from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope


class Request(BaseModel, frozen=True):
    line_id: UUID
    room: str
    participant: str
    # A number or a `sip:` address.
    target: str
    ring_seconds: float
    call_seconds: float
    simulated: bool = False


class Dial(Request, frozen=True):
    id: UUID
    account_id: UUID


async def ask(scope: Scope, request: Request, valid_seconds: float) -> UUID:
    dial_id: UUID = await scope.value("dials.ask", *request.model_dump().values(), valid_seconds)
    return dial_id


async def withdraw(scope: Scope, dial_id: UUID, *, unless_taken: bool = False) -> bool:
    """Whether it was withdrawn, and so will never be dialled."""
    return bool(await scope.value("dials.withdraw", dial_id, unless_taken))


async def take(
    scope: Scope, line_ids: Collection[UUID], target: str | None = None, *, simulated: bool = False
) -> Dial | None:
    """The next on one of these lines. Nobody else gets it."""
    return await scope.first(Dial, "dials.take", list(line_ids), target, simulated)


async def use(scope: Scope, dial: Dial) -> bool:
    """Whether it is still wanted, and in time. This is true once."""
    return bool(await scope.value("dials.use", dial.id))


async def delete_expired(scope: Scope) -> None:
    """For the operator: what a worker that died has left."""
    await scope.run("dials.delete_expired")
