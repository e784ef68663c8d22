"""The queue of background work: the only module that knows pgqueuer.

pgqueuer is imported where it is used, since that takes longer than most commands do.
"""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Any, cast
from uuid import UUID

from pydantic import BaseModel, ValidationError

from knowledge import database_url, privileges
from knowledge.database import Scope, connect, reaching_postgres

if TYPE_CHECKING:
    import pgqueuer

logger = logging.getLogger(__name__)

ATTEMPTS = 8
# A new job is announced at once. This finds those of a runner that died.
_POLL = timedelta(seconds=5)
_POLL_THROUGH_A_POOLER = timedelta(seconds=0.5)
_winding_up: set[asyncio.Task[None]] = set()


class Kind(StrEnum):
    EMBED_MEMORIES = "embed_memories"
    AFTER_CALL = "after_call"
    CALL_WEBHOOK = "call_webhook"
    NOTIFY = "notify"
    CALL_LISTS = "call_lists"
    # A run that someone waits for, and one that nobody does.
    RUN = "run"
    BACKGROUND_RUN = "background_run"


class Job(BaseModel, frozen=True):
    """Ids alone: the queue's tables are not kept to an account, and must hold nothing that was said."""

    kind: Kind
    account_id: UUID
    agent_id: UUID | None = None
    session_id: UUID | None = None
    run_id: UUID | None = None
    delivery_id: UUID | None = None


Handler = Callable[[Job], Awaitable[None]]


async def install(scope: Scope) -> None:
    queries = _queries(scope.connection)
    if not await queries.has_table("pgqueuer"):
        await queries.install(create_schema=False)
        await scope.connection.execute(
            "GRANT SELECT, INSERT ON pgqueuer, pgqueuer_log TO voice_agent_app;"
            "GRANT USAGE ON SEQUENCE pgqueuer_id_seq TO voice_agent_app"
        )
    for (table,) in await scope.records("privileges.queue_without_policy"):
        await scope.connection.execute(f"CREATE POLICY enqueue ON {table} TO voice_agent_app USING (true)")


async def enqueue(
    scope: Scope, job: Job, *, unless_waiting: str | None = None, after: timedelta | None = None
) -> None:
    """The job exists if and only if the scope's transaction commits. Of those with one key, one waits at a time."""
    with reaching_postgres():
        await _queries(scope.connection).enqueue(
            job.kind.value,
            job.model_dump_json().encode(),
            execute_after=after,
            dedupe_key=unless_waiting,
            on_conflict="skip",
        )


async def is_due(scope: Scope, job: Job) -> bool:
    """Whether the same job is in the queue and not yet taken, to be run within seconds."""
    with reaching_postgres():
        return bool(
            await scope.connection.fetchval(
                "SELECT EXISTS (SELECT FROM pgqueuer WHERE status = 'queued' AND entrypoint = $1 AND payload = $2"
                " AND execute_after < now() + interval '5 seconds')",
                job.kind.value,
                job.model_dump_json().encode(),
            )
        )


async def waiting(scope: Scope) -> list[Job]:
    """Every account's jobs that are not done, those that failed for good included."""
    found = []
    with reaching_postgres():
        for (payload,) in await scope.connection.fetch("SELECT payload FROM pgqueuer ORDER BY id"):
            with contextlib.suppress(ValidationError):
                found.append(Job.model_validate_json(payload or b""))
    return found


async def discard(scope: Scope, account_id: UUID | None = None) -> None:
    """For the operator: an account's jobs, or all."""
    mark = b"" if account_id is None else f'"account_id":"{account_id}"'.encode()
    with reaching_postgres():
        await scope.connection.execute("DELETE FROM pgqueuer WHERE position($1::bytea IN payload) > 0", mark)


async def work(
    url: str, handlers: Mapping[Kind, Handler], stop: asyncio.Event, at_once: int | None = None
) -> None:
    """Run jobs until told to stop, or until Postgres goes away. A job can run twice.

    `at_once` is for this process. Without it, all processes together run two of each kind.
    """
    import pgqueuer  # noqa: PLC0415

    with reaching_postgres():
        connection = await connect(database_url.parse(url))
        try:
            # A pooler makes up the process id that it gives its client.
            pooled = await connection.fetchval("SELECT pg_backend_pid()") != connection.get_server_pid()
            queries = _queries(connection, listens=not pooled)
            if not at_once and (await queries.plan_upgrade()).statements:
                await queries.upgrade()
                await privileges.restrict(Scope(connection))
            queue = pgqueuer.QueueManager(queries)
            for kind, handler in handlers.items():
                queue.entrypoint(kind.value, concurrency_limit=0 if at_once else 2, on_failure="hold")(
                    _retried(handler)
                )
            stopping = asyncio.create_task(stop.wait())
            stopping.add_done_callback(lambda _: queue.shutdown.set())
            running = asyncio.create_task(
                queue.run(
                    dequeue_timeout=_POLL_THROUGH_A_POOLER if pooled else _POLL,
                    batch_size=1 if at_once else 10,
                    max_concurrent_tasks=at_once,
                )
            )
            _winding_up.add(running)
            running.add_done_callback(_wound_up)
            try:
                # Without its connection, pgqueuer still waits for the jobs in hand, which may take minutes.
                while not (running.done() or connection.is_closed()):
                    await asyncio.wait([running], timeout=1)
                if not running.done():
                    raise ConnectionError("the queue's connection was lost")
                running.result()
            finally:
                queue.shutdown.set()
                stopping.cancel()
        finally:
            connection.terminate()


def _wound_up(running: "asyncio.Task[None]") -> None:
    _winding_up.discard(running)
    if not running.cancelled() and (error := running.exception()):
        logger.debug("The queue stopped", exc_info=error)


def _retried(handler: Handler) -> "Callable[[pgqueuer.Job], Awaitable[None]]":
    import pgqueuer  # noqa: PLC0415

    async def run(queued: pgqueuer.Job) -> None:
        try:
            await handler(Job.model_validate_json(queued.payload or b""))
        except Exception as error:
            logger.warning("Job %s (%s) failed", queued.id, queued.entrypoint, exc_info=True)
            # pgqueuer stores the text of what it catches, so it is given the type alone.
            if queued.attempts + 1 >= ATTEMPTS:
                raise RuntimeError(type(error).__name__) from None
            delay = timedelta(seconds=3**queued.attempts)
            raise pgqueuer.RetryRequested(delay, type(error).__name__) from None

    return run


def _queries(connection: object, *, listens: bool = True) -> "pgqueuer.Queries":
    import pgqueuer  # noqa: PLC0415

    driver: Any = pgqueuer.AsyncpgDriver(cast(Any, connection))
    if not listens:
        # LISTEN would stay on a connection that the pooler lends to others.
        driver.add_listener = driver.remove_listener = _do_not_listen
    return pgqueuer.Queries(driver)


async def _do_not_listen(*_: object) -> None:
    """The queue is polled."""
