"""What a database says about itself."""

from uuid import UUID

from knowledge.database import Scope


async def version(scope: Scope) -> int:
    """The number of the last migration that was applied."""
    return int(await scope.value("schema.version"))


async def installation_id(scope: Scope) -> UUID:
    found: UUID = await scope.value("schema.installation")
    return found


async def describe(scope: Scope) -> str:
    """The versions of Postgres, pgvector and the schema, in one line."""
    return str(await scope.value("schema.describe"))
