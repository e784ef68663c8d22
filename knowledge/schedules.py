"""Tasks, calls and reminders by the clock. Each time that one is due becomes a run, or for a reminder a notice."""

from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field, computed_field, field_serializer

from knowledge import agents, notices, runs, text
from knowledge.calls import Planned
from knowledge.database import Scope
from knowledge.notices import Notice
from knowledge.runs import Run
from policy import lifecycle, read_back, schedule_rules
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.schedule_rules import CatchUp
from policy.timing import Timing

MOST = 1000
WORDING_CHARACTERS = 400
NOTICE, REMINDER = "schedule", "reminder"
# More than these, after a long absence, are left to the list of notices.
_SPOKEN_REMINDERS = 5


class PausedBy(StrEnum):
    OWNER = "owner"
    RESTORE = "restore"
    ERROR = "error"


class Draft(BaseModel, frozen=True):
    """What the owner decides about a schedule."""

    # The task; or with a `call` that is no task, the words that are said to whoever answers.
    brief: str
    timing: Timing
    call: Planned | None = None
    name: str | None = None
    catch_up: CatchUp = CatchUp.ONCE
    # None for the runner's own limit.
    timeout_seconds: float | None = None
    # The brief is told to the owner as it stands, with no model and no run.
    reminder: bool = False
    # Where the result of each run is sent.
    destination_id: UUID | None = None

    @property
    def is_wording(self) -> bool:
        """Whether the brief is said as it stands, and not done."""
        return self.reminder or bool(self.call and not self.call.task)


class Schedule(Draft, frozen=True):
    id: UUID
    agent_id: UUID
    agent: str
    agent_state: lifecycle.State = Field(exclude=True)
    # The name of its destination.
    destination: str | None = None
    paused_by: PausedBy | None
    next_at: datetime | None
    skipped_at: datetime | None
    skipped_because: str | None
    created_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> str:
        """It is active, paused, done, or waiting for its agent."""
        if self.waits_because:
            return "waiting"
        return "done" if self.next_at is None else "paused" if self.paused_by else "active"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def waits_because(self) -> str | None:
        """Why nothing runs although it is not paused. A reminder needs no agent."""
        if self.next_at is None or self.paused_by or self.reminder or lifecycle.takes_work(self.agent_state):
            return None
        state = "has failed" if self.agent_state is lifecycle.State.FAILED else f"is {self.agent_state}"
        so = (
            "nobody is rung, and you get a notice instead"
            if self.call
            else "its tasks wait until it is active"
        )
        return f"{self.agent} {state}, so {so}."

    @field_serializer("next_at")
    def _only_if_active(self, next_at: datetime | None) -> datetime | None:
        return None if self.paused_by else next_at

    @property
    def handle(self) -> str:
        return str(self.id)[:8]

    def next_times(self, count: int = 5) -> list[datetime]:
        if self.next_at is None or self.paused_by:
            return []
        return [self.next_at, *islice(self.timing.after(self.next_at), count - 1)]


class Restored(BaseModel, frozen=True):
    """Of the schedules that a restore paused."""

    resumed: list[Schedule]
    # They stay paused, since their time has passed.
    passed: list[Schedule]


class Bounds(BaseModel, frozen=True):
    """The operator's settings that bear on firing, in seconds."""

    shortest: float
    late_dial: float
    task: float
    call: float


def normalised(draft: Draft) -> Draft:
    if draft.is_wording:
        brief = text.bounded(" ".join(draft.brief.split()), "wording", WORDING_CHARACTERS)
        if not (brief.isprintable() and any(map(str.isalnum, brief))):
            raise InvalidInputError("The wording is empty, or cannot be spoken.", "Give the words to say.")
    elif not (brief := text.bounded(draft.brief, "task", runs.BRIEF_CHARACTERS)):
        raise InvalidInputError("There is nothing to do: the text is empty.", "Say what the agent should do.")
    name = text.name(draft.name, "schedule") if draft.name else None
    return draft.model_copy(update={"brief": brief, "name": name})


async def add(scope: Scope, agent_id: UUID, draft: Draft, now: datetime) -> Schedule:
    await scope.run("schedules.lock")
    if await scope.value("schedules.count") >= MOST:
        raise RefusedError(f"An account has at most {MOST:,} schedules.", "Remove some.")
    return await get(scope, await _write(scope, "schedules.add", agent_id, draft, _first(draft.timing, now)))


async def same_as(scope: Scope, agent_id: UUID, draft: Draft) -> Schedule | None:
    await scope.run("schedules.lock")
    found = await scope.value(
        "schedules.same",
        agent_id,
        draft.brief,
        draft.call,
        draft.timing,
        draft.reminder,
        draft.destination_id,
    )
    return await get(scope, found) if found else None


async def change(scope: Scope, old: Schedule, new: Draft, now: datetime) -> Schedule:
    next_at = old.next_at if new.timing == old.timing else _first(new.timing, now)
    await _write(scope, "schedules.change", old.id, new, next_at)
    return await get(scope, old.id)


async def every(scope: Scope, agent_id: UUID | None = None, *, done: bool = False) -> list[Schedule]:
    return await scope.all(Schedule, "schedules.list", agent_id, done)


async def get(scope: Scope, schedule_id: UUID) -> Schedule:
    return await scope.one(Schedule, "schedules.get", schedule_id)


async def find(scope: Scope, name_or_id: str, agent_id: UUID | None = None) -> Schedule:
    """It does not fire until the transaction ends."""
    wanted = text.bounded(" ".join(name_or_id.split()), "name", 200)
    found = await scope.all(Schedule, "schedules.find", wanted, agent_id) if wanted else []
    if len(found) == 1 or (found and (found[0].name or "").lower() == wanted.lower()):
        return found[0]
    how_many = "Several schedules have" if found else "No schedule has"
    raise NotFoundError(f"{how_many} the name or id {wanted!r}.", "`voice-agent schedule list` shows them.")


async def hold(scope: Scope, schedule_id: UUID) -> Schedule:
    """As `find`, by its id alone: another schedule may have that as its name."""
    if not await scope.value("schedules.hold", schedule_id):
        raise NotFoundError("This account has no such schedule.", "It may have been removed.")
    return await get(scope, schedule_id)


async def pause(scope: Scope, schedule: Schedule) -> Schedule:
    await scope.run("schedules.call_off", schedule.id)
    await scope.run("schedules.pause", schedule.id, PausedBy.OWNER if schedule.next_at else None)
    return await get(scope, schedule.id)


async def resume(scope: Scope, schedule: Schedule, now: datetime) -> Schedule:
    """From now on. What fell into the pause is not made up for."""
    if schedule.status in ("active", "waiting"):
        return schedule
    if (next_at := schedule.timing.following(now)) is None:
        raise RefusedError(
            f"The time of {schedule.handle} has passed.",
            "Give it another time with `voice-agent schedule edit --at`, or run it now.",
        )
    await scope.run("schedules.resume", schedule.id, next_at)
    return await get(scope, schedule.id)


async def resume_restored(scope: Scope, agent_id: UUID | None, now: datetime) -> Restored:
    halted = [one for one in await every(scope, agent_id) if one.paused_by is PausedBy.RESTORE]
    passed = [one for one in halted if not one.timing.following(now)]
    return Restored(
        resumed=[await resume(scope, one, now) for one in halted if one not in passed], passed=passed
    )


async def remove(scope: Scope, schedule: Schedule) -> None:
    await scope.run("schedules.call_off", schedule.id)
    await scope.run("schedules.remove", schedule.id)


async def run_now(scope: Scope, schedule: Schedule, now: datetime, bounds: Bounds) -> Run:
    """Besides its own times, which stay as they are."""
    if schedule.reminder:
        raise RefusedError("A reminder has nothing to run.", "Move it with `voice-agent schedule edit --at`.")
    if await scope.value("schedules.busy", schedule.id):
        raise RefusedError(
            "Its previous run is not over.", "Wait for it, or end it with `voice-agent run cancel`."
        )
    return await _start(scope, schedule, now, bounds)


async def fire(scope: Scope, schedule_id: UUID, bounds: Bounds) -> Run | None:
    """If it is due by the database's clock, and no other runner has it. The run and the advance commit together."""
    if not (taken := await scope.records("schedules.take_due", schedule_id)):
        return None
    schedule = Schedule.model_validate(dict(taken[0]))
    assert schedule.next_at
    due_at, skipped, next_at = schedule_rules.decide(
        schedule.timing,
        schedule.next_at,
        taken[0]["now"],
        # A call that was missed gets its run too, which ends as the notice that holds its words.
        CatchUp.ONCE if schedule.call else schedule.catch_up,
        busy=await scope.value("schedules.busy", schedule.id),
        on_time_seconds=bounds.late_dial if schedule.call else schedule_rules.ON_TIME_SECONDS,
        shortest_seconds=bounds.shortest,
    )
    await scope.run("schedules.advance", schedule.id, next_at, due_at, skipped)
    if not (skipped or schedule.reminder):
        return await _start(scope, schedule, due_at, bounds)
    if not skipped:
        await _remind(scope, schedule, due_at)
    elif schedule.call or next_at is None:
        told = f"The schedule {schedule.handle} was skipped, since {skipped}: {schedule.brief[:1000]}"
        await notices.post(scope, NOTICE, f"{schedule.id} {due_at}", told)
    return None


async def reminders_waiting(scope: Scope, most: int | None = _SPOKEN_REMINDERS) -> list[Notice]:
    """The latest that the owner has not been told, oldest first."""
    return (await scope.all(Notice, "schedules.reminders_waiting", REMINDER, most))[::-1]


def reminder_text(notice: Notice) -> str:
    """The owner's own words, without the time that `_remind` put before them."""
    return notice.text.partition(": ")[2]


async def pause_broken(scope: Scope, schedule_id: UUID) -> None:
    """One that cannot be fired, so that it is not tried every second."""
    await scope.run("schedules.pause", schedule_id, PausedBy.ERROR)
    told = (
        f"The schedule {str(schedule_id)[:8]} could not be started, and is paused. The runner's log has more."
    )
    await notices.post(scope, NOTICE, f"{schedule_id} {datetime.now(UTC)}", told)


async def due(scope: Scope) -> list[tuple[UUID, UUID]]:
    """For the operator: the account and id of each schedule whose time has come, calls first."""
    return [(account_id, schedule_id) for account_id, schedule_id in await scope.records("schedules.due")]


async def late_calls(scope: Scope, seconds: float) -> list[tuple[UUID, UUID]]:
    """For the operator: the account and run of each call that has waited that long without an attempt."""
    return [
        (account_id, run_id) for account_id, run_id in await scope.records("schedules.late_calls", seconds)
    ]


def _first(timing: Timing, now: datetime) -> datetime | None:
    # A single time may have passed while the owner was approving it. It is then due at once.
    return timing.following(now) or timing.at


async def _write(scope: Scope, query: str, key: UUID, draft: Draft, next_at: datetime | None) -> UUID:
    details = (draft.name, draft.brief, draft.call, draft.timing, draft.catch_up, draft.timeout_seconds)
    try:
        return await scope.value(query, key, *details, next_at, draft.reminder, draft.destination_id) or key
    except asyncpg.UniqueViolationError:
        raise InvalidInputError(
            f"There is already a schedule named {draft.name!r}.", "Choose another name, or edit that one."
        ) from None


async def _remind(scope: Scope, schedule: Schedule, due_at: datetime) -> None:
    """With its day and time, since it may be heard days later."""
    zone = schedule.timing.zone
    when = read_back.when(Timing(zone, due_at), due_at, zone).removeprefix("today, ")
    await notices.post(
        scope, REMINDER, f"{schedule.id} {due_at}", f"Your reminder for {when}: {schedule.brief}"
    )


async def _start(scope: Scope, schedule: Schedule, due_at: datetime, bounds: Bounds) -> Run:
    for_task = 0 if schedule.is_wording else schedule.timeout_seconds or bounds.task
    return await runs.create(
        scope,
        await agents.find(scope, schedule.agent_id),
        runs.Kind.CALL if schedule.call else runs.Kind.SCHEDULED,
        schedule.brief,
        timeout_seconds=for_task + (bounds.late_dial + bounds.call if schedule.call else 0),
        key=f"schedule {schedule.id} {due_at.astimezone(UTC).isoformat()}",
        schedule_id=schedule.id,
        due_at=due_at,
        # A run outlasts its call, so the variables stay with the schedule.
        call=schedule.call and schedule.call.model_copy(update={"variables": {}}),
    )
