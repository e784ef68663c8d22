"""What the migrations need of a server: its version, pgvector, and the two roles.

The first migration can make pgvector and the app role itself, but only as a superuser's Postgres has them.
Made here, they leave it nothing to do.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import asyncpg

from knowledge.database import Scope, reaching_postgres
from policy.errors import UnavailableError

# For views with `security_invoker`.
LOWEST_POSTGRES = 15
# The library must have iterative scans. Its SQL, which a database updates by itself, must have `halfvec`.
_LOWEST_PGVECTOR = (0, 8)
_LOWEST_PGVECTOR_SQL = (0, 7)
# As which an account's work is done, and a staff member's.
ROLES = ("voice_agent_app", "voice_agent_staff")


async def provide(scope: Scope) -> None:
    """It also puts pgvector on the search path, until the transaction ends."""
    [found] = await scope.records("prerequisites.versions")
    check_versions(**found)
    if found["installed"] is None:
        with _needing_a_superuser("create the extension pgvector", "CREATE EXTENSION vector"):
            await scope.connection.execute(await scope.value("prerequisites.create_extension"))
    user = await scope.value("prerequisites.user")
    await _provide_roles(scope, user)
    await _open_schemas(scope, user)
    await scope.run("prerequisites.extend_search_path")


def check_versions(postgres: int, available: str | None, installed: str | None) -> None:
    if postgres < LOWEST_POSTGRES:
        raise UnavailableError(
            f"The server runs Postgres {postgres}, and {LOWEST_POSTGRES} or later is needed.",
            "Upgrade it, or unset DATABASE_URL to use the embedded Postgres.",
        )
    known = [version for version in (available, installed) if version]
    if not known or _numbers(newest := max(known, key=_numbers)) < _LOWEST_PGVECTOR:
        raise UnavailableError(
            f"The server has {f'pgvector {newest}' if known else 'no pgvector'}, and 0.8 or later is needed.",
            "Install that on the server, or unset DATABASE_URL to use the embedded Postgres.",
        )
    if installed and _numbers(installed) < _LOWEST_PGVECTOR_SQL:
        raise UnavailableError(
            f"The database uses pgvector {installed}, although its server has {available}.",
            "Run `ALTER EXTENSION vector UPDATE` in it.",
        )


async def _provide_roles(scope: Scope, user: str) -> None:
    absent = [role for role in ROLES if not await scope.value("prerequisites.role_exists", role)]
    # By name: on some of Supabase's versions, granting a role to CURRENT_USER crashes the server.
    grant = f"GRANT {', '.join(ROLES)} TO {user}"
    remedy = "".join(f"CREATE ROLE {role}; " for role in absent) + grant
    for role in absent:
        with _needing_a_superuser(f"create the role {role}", remedy):
            # Roles belong to the whole server, so another database may be making it now.
            await scope.connection.execute(
                f"DO $$ BEGIN CREATE ROLE {role} NOLOGIN;"
                " EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END $$"
            )
    for role in ROLES:
        if not await scope.value("prerequisites.may_take_role", role):
            with _needing_a_superuser(f"take the role {role}", remedy):
                await scope.connection.execute(f"GRANT {role} TO {user}")


async def _open_schemas(scope: Scope, user: str) -> None:
    for (schema,) in await scope.records("prerequisites.closed_schemas"):
        grant = f"GRANT USAGE ON SCHEMA {schema} TO {', '.join(ROLES)}"
        with _needing_a_superuser(f"let {' and '.join(ROLES)} use the schema {schema}", f"{grant}, {user}"):
            await scope.connection.execute(grant)
            # A grant that its user may not give is only a warning.
            if (schema,) in map(tuple, await scope.records("prerequisites.closed_schemas")):
                raise asyncpg.InsufficientPrivilegeError


@contextmanager
def _needing_a_superuser(task: str, statement: str) -> Iterator[None]:
    try:
        with reaching_postgres():
            yield
    except asyncpg.InsufficientPrivilegeError as error:
        raise UnavailableError(
            f"The user of DATABASE_URL may not {task}, and the database is unchanged.",
            f"As a superuser, run `{statement}` in that database.",
        ) from error


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".")[:2])
