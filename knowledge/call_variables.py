"""The variables that a call was placed with. Postgres deletes them when the call ends or is erased."""

from collections.abc import Mapping
from uuid import UUID

from knowledge.database import Scope


async def put(scope: Scope, session_id: UUID, given: Mapping[str, str]) -> None:
    if given:
        await scope.run("call_variables.put", session_id, dict(given))


async def of(scope: Scope, session_id: UUID) -> dict[str, str]:
    return dict(await scope.value("call_variables.of", session_id) or {})
