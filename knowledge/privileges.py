"""Keeps our tables, views, sequences and functions from the HTTP API that a host puts in front of a database.

Such a host grants its API's roles whatever is created, and Postgres lets everyone run a new function. The grants are
taken back object by object, since the schema and its default privileges may serve other programs too.
"""

from collections.abc import Sequence

from knowledge.database import Scope
from knowledge.tables import execute


async def corrections(scope: Scope, names: Sequence[str]) -> list[str]:
    return [statement for (statement,) in await scope.records("privileges.corrections", names)]


async def restrict(scope: Scope, names: Sequence[str] = ()) -> None:
    """The objects with these names, and the job queue's."""
    await execute(scope, *await corrections(scope, names))
