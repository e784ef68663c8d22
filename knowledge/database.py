"""Connections to Postgres, and the transaction that keeps a query to one account."""

import asyncio
import copy
import json
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar
from uuid import UUID

import asyncpg
from pydantic import BaseModel
from pydantic_core import to_json

from knowledge import database_url
from knowledge.connection_shares import ConnectionShares
from knowledge.queries import query
from knowledge.text import storable
from policy.errors import InvalidInputError, RefusedError, UnavailableError

if TYPE_CHECKING:
    Connection = asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Connection = asyncpg.Connection

Row = TypeVar("Row", bound=BaseModel)

CONNECT_SECONDS = 5
QUERY_SECONDS = 15
_UPKEEP_SECONDS = 3600
_ROLLBACK_SECONDS = 1
# In COPY's binary format: the file's header, the row's count of fields and the field's length; then its end mark.
_COPY_HEADER = 19 + 2 + 4
_COPY_TRAILER = 2
_AWAY = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
)


class DatabaseAwayError(UnavailableError):
    """Postgres did not answer, or cannot take work now. The same request may succeed later."""


class UnconfirmedCommitError(DatabaseAwayError):
    """Postgres went away while it committed, so the transaction's changes may have been made."""


@contextmanager
def reaching_postgres() -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise DatabaseAwayError(
            f"Postgres's certificate cannot be verified ({error.verify_message.rstrip('.')}).",
            "In DATABASE_URL, use the host name that it is made out to, and give its authority as sslrootcert=FILE.",
        ) from error
    except (*_AWAY, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        # asyncpg reports an argument that it cannot send as an InterfaceError too.
        if isinstance(error, ValueError):
            raise
        raise DatabaseAwayError(
            f"Postgres cannot be used ({str(error) or 'it does not answer'}).",
            "Check DATABASE_URL if you set it, or run `voice-agent doctor`.",
        ) from error


async def connect(address: database_url.Address, **options: Any) -> "asyncpg.Connection[asyncpg.Record]":
    if address.system_authorities:
        options["ssl"] = await asyncio.to_thread(_system_authorities)
    try:
        connection: asyncpg.Connection[asyncpg.Record] = await asyncpg.connect(
            address.dsn, statement_cache_size=0, timeout=address.connect_seconds or CONNECT_SECONDS, **options
        )
    except (
        asyncpg.UndefinedObjectError,
        asyncpg.InvalidParameterValueError,
        asyncpg.PostgresSyntaxError,
    ) as error:
        raise InvalidInputError(
            f"Postgres refuses a parameter of DATABASE_URL: {error.args[0]}.", "Correct it, or take it out."
        ) from error
    return connection


@cache
def _system_authorities() -> ssl.SSLContext:
    """Reading them takes long enough to be heard, and a call opens its second connection while it goes on."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    return context


class Scope:
    """One transaction. Queries are given by name."""

    def __init__(self, connection: Connection, database: "Database | None" = None) -> None:
        self.connection = connection
        # For what is read now and goes on after the transaction.
        self.database = database

    async def records(self, name: str, *arguments: object) -> list[asyncpg.Record]:
        sendable = [storable(value) if isinstance(value, str) else value for value in arguments]
        with reaching_postgres():
            return await self.connection.fetch(query(name), *sendable)

    async def all(self, row: type[Row], name: str, *arguments: object) -> list[Row]:
        return [row.model_validate(dict(record)) for record in await self.records(name, *arguments)]

    async def first(self, row: type[Row], name: str, *arguments: object) -> Row | None:
        return next(iter(await self.all(row, name, *arguments)), None)

    async def one(self, row: type[Row], name: str, *arguments: object) -> Row:
        [only] = await self.all(row, name, *arguments)
        return only

    async def value(self, name: str, *arguments: object) -> Any:
        records = await self.records(name, *arguments)
        return records[0][0] if records else None

    async def run(self, name: str, *arguments: object) -> None:
        await self.records(name, *arguments)


# Entered after a transaction begins and left before it commits. It is told whether that is the operator's.
AroundTransactions = Callable[[Scope, bool], AbstractAsyncContextManager[None]]


class Database:
    """A pool that connects on first use. No state outlives a transaction, so a pooler may sit between."""

    def __init__(self, url: str, connections: int = 2) -> None:
        self.url = url
        self._staff_member: UUID | None = None
        self._shares: ConnectionShares | None = None
        self._on_behalf_of: UUID | None = None
        self._around: AroundTransactions | None = None
        self._within: Scope | None = None
        address = database_url.parse(url)
        self._acquire_seconds = max(QUERY_SECONDS, address.connect_seconds or 0)
        self._pool = asyncpg.create_pool(
            connect=lambda *_, **options: connect(address, **options),
            min_size=0,
            max_size=connections,
            max_inactive_connection_lifetime=0,
            command_timeout=QUERY_SECONDS,
            init=_read_json,
            reset=_nothing_to_reset,
        )

    async def __aenter__(self) -> Self:
        await self._pool
        return self

    async def __aexit__(self, *_: object) -> None:
        # A polite close would wait for a server that is away. Committed work is safe either way.
        self._pool.terminate()

    def account(self, account_id: UUID) -> AbstractAsyncContextManager[Scope]:
        """A transaction that row security confines to this account."""
        if self._within:
            return nullcontext(self._within)
        role = "voice_agent_app"
        if self._staff_member:
            role = f"voice_agent_staff;SET LOCAL voice_agent.member = '{self._staff_member}'"
        account_id = UUID(str(account_id))
        return self._transaction(
            f"BEGIN; SET LOCAL ROLE {role};SET LOCAL voice_agent.account = '{account_id}'", account_id
        )

    def shared(self, each: int) -> Self:
        """The same pool, in which an account has at most so many transactions at once."""
        shared = copy.copy(self)
        shared._shares = ConnectionShares(each, self._acquire_seconds)  # noqa: SLF001
        return shared

    def on_behalf_of(self, account_id: UUID) -> Self:
        """The same pool, in which what is done as the operator comes out of this account's share too."""
        charged = copy.copy(self)
        charged._on_behalf_of = account_id  # noqa: SLF001
        return charged

    @property
    def is_for_staff(self) -> bool:
        return self._staff_member is not None

    def for_staff(self, member_id: UUID) -> Self:
        """The same pool, confined further to what is open to staff on this member's lines."""
        confined = copy.copy(self)
        confined._staff_member = UUID(str(member_id))  # noqa: SLF001
        return confined

    def wrapped(self, around: AroundTransactions | None) -> Self:
        """The same pool, with something more in each transaction."""
        wrapped = copy.copy(self)
        wrapped._around = around  # noqa: SLF001
        return wrapped

    def within(self, scope: Scope) -> Self:
        """For a service that opens transactions of its own to read in this one."""
        joined = copy.copy(self)
        joined._within = scope  # noqa: SLF001
        return joined

    def operator(self) -> AbstractAsyncContextManager[Scope]:
        """A transaction over all accounts: for migrating, listing accounts and finding lost sessions."""
        self._refuse_staff()
        return self._transaction("BEGIN")

    async def in_one_round_trip(self, statement: str) -> bytes:
        """The one value, text or JSON, of a statement without parameters.

        Without prepared statements, asyncpg takes two round trips for a query, and one for a COPY.
        """
        self._refuse_staff()
        parts: list[bytes] = []

        async def collect(part: bytes) -> None:
            parts.append(part)

        async with self._share(), self._connection() as connection:
            with reaching_postgres():
                await connection.copy_from_query(statement, output=collect, format="binary")
        return b"".join(parts)[_COPY_HEADER:-_COPY_TRAILER]

    async def outside_a_transaction(self, statement: str) -> None:
        """As the operator, for upkeep that may take long."""
        self._refuse_staff()
        async with self._share(), self._connection() as connection:
            with reaching_postgres():
                await connection.execute(statement, timeout=_UPKEEP_SECONDS)

    def _share(self, account_id: UUID | None = None) -> AbstractAsyncContextManager[None]:
        return self._shares.one_of(account_id or self._on_behalf_of) if self._shares else nullcontext()

    def _refuse_staff(self) -> None:
        if self._staff_member:
            raise RefusedError("Only an owner of the account may do this.", "Ask one.")

    @asynccontextmanager
    async def _transaction(self, begin: str, account_id: UUID | None = None) -> AsyncIterator[Scope]:
        async with self._share(account_id), self._connection(in_transaction=True) as connection:
            with reaching_postgres():
                await connection.execute(begin)
            scope = Scope(connection, self)
            async with self._around(scope, account_id is None) if self._around else nullcontext():
                yield scope
            await _commit(connection)

    @asynccontextmanager
    async def _connection(self, *, in_transaction: bool = False) -> AsyncIterator[Connection]:
        try:
            with reaching_postgres():
                connection = await self._pool.acquire(timeout=self._acquire_seconds)
        except ValueError:
            raise database_url.unreadable() from None
        reusable = False
        try:
            yield connection
            reusable = True
        except (DatabaseAwayError, TimeoutError):
            # As after a cancellation, a query may still be under way, and the caller has no time to wait for it.
            raise
        except Exception:
            reusable = in_transaction and await _rolled_back(connection)
            raise
        finally:
            if not reusable:
                # Dropping the connection rolls back, and cannot hang on a server that has stalled.
                _drop(connection)
            await self._pool.release(connection)


async def _commit(connection: Connection) -> None:
    try:
        with reaching_postgres():
            await connection.execute("COMMIT")
    except DatabaseAwayError as error:
        raise UnconfirmedCommitError(
            error.cause, "If this was a change, it may have been saved: look before you repeat it."
        ) from error


async def _rolled_back(connection: Connection) -> bool:
    try:
        # asyncpg's own timeout does not cover its wait for an earlier query to be cancelled.
        async with asyncio.timeout(_ROLLBACK_SECONDS):
            await connection.execute("ROLLBACK")
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError):
        return False
    return True


def _drop(connection: Connection) -> None:
    try:
        connection.terminate()
    except asyncpg.InterfaceError:
        return  # the pool has already taken back a connection that the server closed


async def _read_json(connection: Connection) -> None:
    await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=_as_json, decoder=json.loads)


def _as_json(value: object) -> str:
    # The job queue sends JSON that it has already encoded.
    return value if isinstance(value, str) else to_json(value).decode()


async def _nothing_to_reset(_: Connection) -> None:
    """Saves the pool a round trip at each release."""
