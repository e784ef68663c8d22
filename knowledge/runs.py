"""Work that a runner does for an agent. Each attempt is a session of its own, with its policy, journal and usage."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from knowledge import agents, ids, jobs, notices, notifications
from knowledge.agents import Agent
from knowledge.calls import Planned
from knowledge.database import Database, Scope
from knowledge.fleet import lifecycle
from knowledge.sessions import Session
from knowledge.text import bounded
from policy.channels import Channel
from policy.delegation import Inherited
from policy.errors import InvalidInputError, NotFoundError, RefusedError

BRIEF_CHARACTERS = 20_000
RESULT = "run_result"
_NOTICE_CHARACTERS = 2000
_DIED = "Its runner died."
_NOT_REPLAYED = "Its runner died after a tool with side effects was called, so it is not run again by itself."


class Kind(StrEnum):
    CHAT = "chat"
    MANUAL = "manual"
    SCHEDULED = "scheduled"
    SUBAGENT = "subagent"
    # A scheduled call. Its brief is the wording, or a task whose result it tells the owner.
    CALL = "call"
    CONSOLIDATION = "consolidation"
    ASSESSMENT = "assessment"
    ANALYSIS = "analysis"
    REFLECTION = "reflection"

    @property
    def learns(self) -> bool:
        return self in (Kind.CONSOLIDATION, Kind.ASSESSMENT, Kind.ANALYSIS, Kind.REFLECTION)

    @property
    def channel(self) -> Channel:
        if self.learns:
            return Channel.REFLECTION
        return {Kind.CHAT: Channel.OWNER_TEXT, Kind.SUBAGENT: Channel.SUBAGENT}.get(self, Channel.SCHEDULED)


class Status(StrEnum):
    """Where a run stands."""

    QUEUED = "queued"
    """It waits for a runner, for its chat's previous turn, or for its agent to be resumed."""
    RUNNING = "running"
    """A runner is working on it."""
    SUCCEEDED = "succeeded"
    """It finished."""
    FAILED = "failed"
    """`error` says why."""
    CANCELLED = "cancelled"
    """It was cancelled by the owner, with its parent, or by a restore."""
    LOST = "lost"
    """Its runner died after a tool with side effects was called, or on its last attempt."""
    SKIPPED = "skipped"
    """A learning run had no model, no requests left or nothing to read. `error` says which."""


class Run(BaseModel, frozen=True):
    """A run, as `run list` prints it. `run show` adds its latest session, its `events` and its `children`."""

    id: UUID
    account_id: UUID = Field(exclude=True)
    agent_id: UUID
    agent: str
    kind: Kind
    status: Status
    brief: str
    """The task, or the words of a scheduled call."""
    output: str
    """It grows while the run writes."""
    error: str | None
    timeout_seconds: float
    session_id: UUID | None
    """Each attempt is a session, and this is the latest."""
    attempts: int
    acted: bool
    """Whether it has called a tool that is not known to only read."""
    briefing: bool = False
    """Whether its output is the owner's briefing, which code wrote."""
    read_callers: bool = False
    """Whether it has read callers' words. From then on it can only read, and report to the owner."""
    question: str | None
    """Set while it waits for an approval."""
    reply: str | None = Field(exclude=True)
    chat_id: UUID | None
    parent_run_id: UUID | None
    parent_session_id: UUID | None
    root_run_id: UUID | None
    """Null under a voice session."""
    root_session_id: UUID | None
    depth: int
    inherited: Inherited | None = Field(exclude=True)
    schedule_id: UUID | None
    due_at: datetime | None
    call: Planned | None
    about_id: UUID | None
    """The conversation that it consolidates or analyses."""
    proposal_id: UUID | None
    """The improvement that it assesses."""
    dry_run: bool
    redacted_at: datetime | None
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None

    @property
    def over(self) -> bool:
        return self.status not in (Status.QUEUED, Status.RUNNING)

    def outcome(self) -> str:
        if self.call and self.status is not Status.SUCCEEDED:
            why = self.error or f"It was {self.status}."
            failed = f"The scheduled call to {self.call.party} did not get through. {why}"
            if not self.call.task:
                return f"{failed} It was to say: {self.brief}"
            return f"{failed} It was to report:\n{self.output}" if self.output else failed
        if self.briefing and self.status is Status.SUCCEEDED:
            return self.output
        whose = (
            self.agent
            if self.kind is Kind.SUBAGENT
            else f"The {self.kind} run {str(self.id)[:8]} of {self.agent}"
        )
        if self.status is Status.SUCCEEDED:
            return f"{whose} has answered: {self.output}" if self.output else f"{whose} is done."
        return f"{whose} {'' if self.status is Status.FAILED else 'was '}{self.status}. {self.error or ''}".strip()


class Event(BaseModel, frozen=True):
    at: datetime
    status: Status
    session_id: UUID | None


async def create(
    scope: Scope,
    agent: Agent,
    kind: Kind,
    brief: str,
    *,
    timeout_seconds: float,
    key: str | None = None,
    **links: Any,
) -> Run:
    """Requests with the same key are one run. A subagent's is made by `delegation.start` alone."""
    if not (brief := bounded(brief, "message" if kind is Kind.CHAT else "brief", BRIEF_CHARACTERS)):
        raise InvalidInputError("There is nothing to do: the text is empty.", "Say what the agent should do.")
    if kind in (Kind.CHAT, Kind.MANUAL, Kind.SUBAGENT):
        await lifecycle.refuse_new(scope, agent.id)
    row = {
        "agent_id": agent.id,
        "kind": kind,
        "brief": brief,
        "timeout_seconds": timeout_seconds,
        "request_key": key,
    }
    run_id = await scope.value("runs.create", row | links) or await scope.value("runs.with_key", key)
    run = await get(scope, run_id)
    if (run.agent_id, run.brief) != (agent.id, brief) and kind is Kind.MANUAL:
        raise InvalidInputError("That key was used for another run.", "Give each run a key of its own.")
    if run.status is Status.QUEUED:
        await _enqueue(scope, dict(run))
    return run


async def start(
    scope: Scope, agent: Agent, brief: str, timeout_seconds: float, key: str | None = None
) -> Run:
    """A task that the owner asks for."""
    key = key and f"manual {bounded(key, 'key', 200)}"
    return await create(scope, agent, Kind.MANUAL, brief, timeout_seconds=timeout_seconds, key=key)


async def retry(scope: Scope, old: Run) -> Run:
    """As a new run. What its tools did the first time is done again too."""
    if old.redacted_at:
        raise RefusedError("This run is redacted.", "Start a new one.")
    if not old.over or old.kind not in (Kind.MANUAL, Kind.SCHEDULED):
        raise RefusedError(
            f"This {old.kind} run is {old.status}.",
            "Only a manual or scheduled task that is over is retried.",
        )
    agent = await agents.find(scope, old.agent_id)
    return await create(
        scope,
        agent,
        Kind.MANUAL,
        old.brief,
        timeout_seconds=old.timeout_seconds,
        read_callers=old.read_callers,
    )


async def get(scope: Scope, run_id: UUID) -> Run:
    return await find(scope, str(run_id))


async def find(scope: Scope, id_or_prefix: str) -> Run:
    prefix, found = id_or_prefix.strip().lower().replace("-", ""), []
    if prefix == "latest":
        found = await recent(scope, limit=1)
    elif 0 < len(prefix) <= 32 and not prefix.strip("0123456789abcdef"):
        found = await scope.all(Run, "runs.between", *ids.starting_with(prefix))
    if len(found) != 1:
        how_many = "Several runs have" if found else "No run has"
        raise NotFoundError(f"{how_many} the id {id_or_prefix!r}.", "`voice-agent run list` shows them.")
    return found[0]


async def recent(
    scope: Scope,
    *,
    agent_id: UUID | None = None,
    kind: Kind | None = None,
    status: Status | None = None,
    schedule_id: UUID | None = None,
    chat_id: UUID | None = None,
    before: tuple[datetime, UUID] | None = None,
    limit: int = 50,
) -> list[Run]:
    """Newest first. `before` is a run's `created_at` and id."""
    return await scope.all(
        Run, "runs.recent", agent_id, kind, status, limit, schedule_id, chat_id, *(before or (None, None))
    )


async def of_session(scope: Scope, session_id: UUID) -> Run | None:
    return await scope.first(Run, "runs.of_session", session_id)


async def is_for_a_call(scope: Scope, session_id: UUID) -> bool:
    """Whether the session's answer, or that of the run above it, will be read out by telephone."""
    return bool(await scope.value("runs.is_for_a_call", session_id))


async def children(scope: Scope, run_id: UUID) -> list[Run]:
    return await scope.all(Run, "runs.children", run_id)


async def count_active(scope: Scope) -> int:
    """Those that are running, and the subagents and assessments that are about to."""
    return int(await scope.value("runs.in_hand"))


async def events(scope: Scope, run_id: UUID) -> list[Event]:
    return await scope.all(Event, "runs.events", run_id)


async def claim(scope: Scope, run_id: UUID) -> tuple[Run, Session] | None:
    """Begin an attempt, unless the run is taken, over, or has to wait."""
    if not await scope.value("runs.take", run_id):
        return None
    run, session_id = await get(scope, run_id), uuid4()
    session = await scope.one(
        Session, "runs.begin", run_id, session_id, run.agent_id, run.kind.channel, run.chat_id
    )
    return await get(scope, run_id), session


async def mark_acted(scope: Scope, session_id: UUID) -> None:
    """Before a side effect. An attempt that was cancelled, or given up for dead, gets no further."""
    if not await scope.value("runs.mark_acted", session_id):
        raise RefusedError("its run is over")


async def mark_read_callers(scope: Scope, run_id: UUID) -> None:
    await scope.run("runs.mark_read_callers", run_id)


async def mark_briefing(scope: Scope, run_id: UUID) -> None:
    await scope.run("runs.mark_briefing", run_id)


async def ask(scope: Scope, session_id: UUID, question: str | None) -> str | None:
    """Returns the reply to the question before, if one came."""
    reply: str | None = await scope.value("runs.ask", session_id, question)
    return reply


async def finish(scope: Scope, session_id: UUID, status: Status, output: str, error: str | None) -> None:
    await lock(scope)
    if run_id := await scope.value("runs.finish", session_id, status, output, error):
        await _after(scope, [run_id])


async def give_up(scope: Scope, run_id: UUID, error: str) -> None:
    """Fail a run that is still waiting."""
    await lock(scope)
    if await scope.value("runs.give_up", run_id, error):
        await _after(scope, [run_id])


async def cancel(scope: Scope, run: Run) -> Run:
    """With all that it has delegated, also if it is itself over."""
    await lock(scope)
    if not (cancelled := [row[0] for row in await scope.records("runs.cancel", run.id)]):
        raise RefusedError("That run is over.", "See `voice-agent run show`.")
    await _after(scope, cancelled)
    return await get(scope, run.id)


async def abandon(scope: Scope, run_id: UUID) -> None:
    """Cancel it if it is still under way. The subagents of one that is over go on."""
    await lock(scope)
    if not (run := await get(scope, run_id)).over:
        await cancel(scope, run)


async def lock(scope: Scope) -> None:
    """Held while a run ends or delegates, so that no child slips past a cap or a cancellation."""
    await scope.run("runs.lock")


async def sweep(database: Database, most_attempts: int) -> None:
    """Settle the runs whose runner died, and queue those that may start by now. Any process may do this."""
    async with database.operator() as scope:
        orphans, waiting = await scope.records("runs.orphans"), await scope.records("runs.startable")
    for account_id, session_id, acted, attempts, kind in orphans:
        async with database.account(account_id) as scope:
            await scope.run("runs.forget_loss", session_id)
            # A reflection has its next turn soon enough.
            if acted or attempts >= most_attempts or kind == Kind.REFLECTION:
                await finish(scope, session_id, Status.LOST, "", _NOT_REPLAYED if acted else _DIED)
            else:
                await scope.run("runs.queue_again", session_id)
    if waiting:
        async with database.operator() as scope:
            for row in waiting:
                await _enqueue(scope, dict(row))


async def lock_if_running(scope: Scope, session_id: UUID) -> bool:
    """Whether this session's run is still going on. If so, nobody else ends it until the transaction does."""
    return bool(await scope.value("learning.is_running", session_id))


async def _after(scope: Scope, ended: Sequence[UUID]) -> None:
    for run_id in ended:
        run = await get(scope, run_id)
        if run.status is not Status.SUCCEEDED:
            await scope.run("runs.cancel", run.id)
        if run.schedule_id and run.status is not Status.CANCELLED:
            about = (run.schedule_id, str(run.id), notifications.Event.REPORT)
            if delivery_id := await scope.value("runs.send_report", *about):
                await notifications.enqueue(scope, delivery_id)
        if run.chat_id:
            for row in await scope.records("runs.next_in_chat", run.chat_id):
                await _enqueue(scope, dict(row))
        elif await _is_for_the_owner(scope, run):
            told = run.outcome()
            if len(told) > _NOTICE_CHARACTERS:
                told = f"{told[:_NOTICE_CHARACTERS]}… The rest: `voice-agent run show {str(run.id)[:8]}`."
            await notices.post(
                scope, notices.BRIEFING if run.briefing else RESULT, str(run.id), told, run.session_id
            )


async def _is_for_the_owner(scope: Scope, run: Run) -> bool:
    """A chat's turn does not wait for its subagents. Any other run takes their answers itself."""
    if run.kind.learns:
        return run.status in (Status.FAILED, Status.LOST)
    if run.status is Status.CANCELLED or (run.call and run.status is Status.SUCCEEDED):
        return False
    return run.parent_run_id is None or (await get(scope, run.parent_run_id)).kind is Kind.CHAT


async def _enqueue(scope: Scope, run: dict[str, Any]) -> None:
    # Subagents are bounded by their caps. Behind a parent that waits for them, they would never start.
    # Behind slow tasks, a call would be late.
    kind = jobs.Kind.RUN if run["kind"] in (Kind.CHAT, Kind.SUBAGENT, Kind.CALL) else jobs.Kind.BACKGROUND_RUN
    job = jobs.Job(kind=kind, account_id=run["account_id"], agent_id=run["agent_id"], run_id=run["id"])
    await jobs.enqueue(scope, job, unless_waiting=f"{run['id']} {run['attempts']}")
