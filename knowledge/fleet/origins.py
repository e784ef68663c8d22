"""The call that a role's work arose from, whose consent binds all that the role then stores or sends."""

from typing import NamedTuple
from uuid import UUID

from knowledge.database import Scope
from policy.errors import RefusedError


class Origin(NamedTuple):
    call_id: UUID | None = None
    # Whether the role was handed more than a call keeps without consent: its outcome and a confirmed message.
    speech: bool = False


async def refuse_without_consent(scope: Scope, origin: Origin) -> None:
    """What the transaction then writes is found by any later withdrawal or erasure."""
    if not await scope.value("fleet.call_allows", *origin):
        raise RefusedError(
            "This call has no consent, or was erased, so nothing of it may be stored or sent on."
        )
