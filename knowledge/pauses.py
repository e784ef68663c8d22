"""What was under way when a backup was made. It may have happened since, so a restore does not start it again."""

from collections.abc import Sequence
from datetime import datetime
from typing import assert_never
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import accounts, call_lists, jobs, notifications
from knowledge.database import Database, Scope
from knowledge.jobs import Job, Kind
from knowledge.lines import Credentials, Line
from knowledge.secrets import Vault
from knowledge.tables import as_account

_NOT_DIALLED = "It was waiting when a backup was made, and the restore did not dial it."


class Halted(BaseModel, frozen=True):
    dials_closed: int
    sessions_closed: int
    webhooks_paused: int
    schedules_paused: int
    call_lists_paused: int


class PausedWebhook(BaseModel, frozen=True):
    session_id: UUID
    agent_id: UUID
    line_number: str
    started_at: datetime
    wrapped_up: bool = Field(exclude=True)


async def halt(scope: Scope, queued: Sequence[Job], vault: Vault) -> Halted:
    """In the transaction of a restore. Whatever can act by itself, such as a schedule, is paused here."""
    await scope.run("pauses.forget_tickets")
    dials = await scope.records("pauses.close_dials", _NOT_DIALLED)
    await scope.run("pauses.cancel_approvals")
    await scope.run("runs.halt")
    await scope.run("fleet.halt")
    await notifications.halt(scope)
    await scope.run("bookings.halt")
    schedules = await scope.records("schedules.halt")
    live = await scope.records("pauses.live_sessions")
    for account_id, session_id in live:
        async with as_account(scope, account_id):
            await scope.run("sessions.lose", session_id)
            await scope.run("journal.abandon_tools", session_id)
    remaining = {account.id for account in await scope.all(accounts.Account, "accounts.list")}
    for job in dict.fromkeys(queued):
        if job.account_id in remaining and _stays_in(job.kind):
            await jobs.enqueue(scope, job)
    hooked = [one.id for one in await scope.all(Line, "lines.of_all_accounts", None) if _may_post(one, vault)]
    unsent = [job.session_id for job in queued if job.kind in (Kind.AFTER_CALL, Kind.CALL_WEBHOOK)]
    await scope.run("pauses.pause_webhooks", unsent, hooked)
    paused = await scope.value("pauses.count_webhooks")
    return Halted(
        dials_closed=len(dials),
        sessions_closed=len(live),
        webhooks_paused=paused,
        schedules_paused=len(schedules),
        call_lists_paused=await call_lists.halt(scope),
    )


async def webhooks(scope: Scope) -> list[PausedWebhook]:
    return await scope.all(PausedWebhook, "pauses.webhooks")


async def webhook_is_paused(scope: Scope, session_id: UUID) -> bool:
    return bool(await scope.value("pauses.webhook_is_paused", session_id))


async def pause_webhook(scope: Scope, session_id: UUID) -> None:
    """One that its receiver did not take also waits for the owner."""
    await scope.run("pauses.pause_webhook", session_id)


async def resume_webhooks(database: Database, account_id: UUID) -> list[PausedWebhook]:
    async with database.account(account_id) as scope:
        coming = {job.session_id for job in await jobs.waiting(scope) if job.kind is Kind.AFTER_CALL}
        released = [
            one
            for one in await webhooks(scope)
            if await scope.value("pauses.release_webhook", one.session_id)
        ]
        for one in released:
            # Otherwise it is queued in the usual way, once the call has its summary.
            if one.wrapped_up and one.session_id not in coming:
                ids = {"account_id": account_id, "agent_id": one.agent_id, "session_id": one.session_id}
                await jobs.enqueue(scope, Job(kind=Kind.CALL_WEBHOOK, **ids))
    return released


def _stays_in(kind: Kind) -> bool:
    """Whether a job reaches nobody, and so may run unasked. A new kind fails the type check until it is here."""
    match kind:
        case Kind.EMBED_MEMORIES | Kind.AFTER_CALL:
            return True
        case Kind.CALL_WEBHOOK | Kind.CALL_LISTS | Kind.NOTIFY | Kind.RUN | Kind.BACKGROUND_RUN:
            return False
        case _:
            assert_never(kind)


def _may_post(line: Line, vault: Vault) -> bool:
    # One that cannot be opened now can be once its key is back.
    plain = vault.try_open(line.credentials)
    return plain is None or bool(Credentials.model_validate_json(plain).webhook_url)
