"""Our tables as Postgres's catalog describes them, so that a new one needs no entry in any list."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

import asyncpg
from pydantic import BaseModel

from knowledge.database import Scope, reaching_postgres

# Work on whole tables takes as long as they are large; asyncpg has no way to say "no limit".
PATIENCE_SECONDS = 24 * 3600


class Table(BaseModel, frozen=True):
    name: str
    # Without those that Postgres computes.
    columns: list[str]
    types: dict[str, str]
    key: list[str]
    of_accounts: bool

    @property
    def account_column(self) -> str:
        return "id" if self.name == "accounts" else "account_id"


async def every(scope: Scope) -> list[Table]:
    return await scope.all(Table, "snapshots.tables")


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


async def patiently(scope: Scope, statement: str, *arguments: object) -> list[asyncpg.Record]:
    with reaching_postgres():
        return await scope.connection.fetch(statement, *arguments, timeout=PATIENCE_SECONDS)


async def execute(scope: Scope, *statements: str) -> None:
    with reaching_postgres():
        await scope.connection.execute(";\n".join(statements) or "SELECT", timeout=PATIENCE_SECONDS)


async def lift_limits(scope: Scope) -> None:
    """Those that a server may set for ordinary queries, and its ways of writing values as text."""
    settings = {
        "statement_timeout": "0",
        "idle_in_transaction_session_timeout": "0",
        "DateStyle": "ISO, YMD",
        "IntervalStyle": "postgres",
        "TimeZone": "UTC",
        "extra_float_digits": "3",
    }
    await execute(scope, *(f"SET LOCAL {name} = '{value}'" for name, value in settings.items()))


async def freeze(scope: Scope) -> None:
    """As a transaction's first statement: it then reads one moment, and holds up no writer."""
    await execute(scope, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    await lift_limits(scope)


@asynccontextmanager
async def as_account(scope: Scope, account_id: UUID) -> AsyncIterator[None]:
    """Confines the operator's transaction to one account for a while."""
    await execute(scope, "SET LOCAL ROLE voice_agent_app", f"SET LOCAL voice_agent.account = '{account_id}'")
    yield
    await execute(scope, "SET LOCAL ROLE NONE", "SET LOCAL voice_agent.account = ''")
