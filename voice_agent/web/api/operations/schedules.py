"""Tasks and calls that start by the clock."""

import asyncio
from datetime import UTC, datetime
from itertools import islice
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import accounts, run_requests, runs, schedules
from knowledge.agents import Agent
from knowledge.runs import Run
from knowledge.schedules import Draft, Restored, Schedule
from policy import read_back, timing
from policy.schedule_rules import CatchUp
from policy.timing import Timing
from voice_agent.language import briefing_words
from voice_agent.tools import schedule_checks
from voice_agent.tools.briefing import Briefing, gather
from voice_agent.web.paging import Page, Paging
from voice_agent.web.repeats import Repeatable
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Schedules")


class ScheduleQuery(Paging, frozen=True):
    agent_id: UUID | None = None
    include_done: bool = False


class ScheduleTimes(Input, frozen=True):
    at: str | None = Field(
        None, max_length=200, description="Once, like `tomorrow 9am`. With `every`, the first time."
    )
    every: str | None = Field(None, max_length=200, description="Like `15m`, `2h` or `1d`.")
    cron: str | None = Field(None, max_length=400, description="Five fields, like `0 9 * * mon-fri`.")
    time_zone: str | None = Field(
        None, max_length=100, description="By default the account's, or in a change the schedule's."
    )


class SchedulePreviewQuery(ScheduleTimes, frozen=True):
    count: int = Field(5, ge=1, le=20)


class ScheduleCallee(Input, frozen=True):
    to: str = Field(min_length=1, max_length=200, description="`me`, a contact or a number.")
    line: str | None = Field(None, min_length=1, max_length=40, description="By default the agent's first.")
    variables: dict[str, str] = Field({}, max_length=30, description="For each `{{NAME}}` in its words.")
    task: bool | None = Field(
        None,
        description="True does the brief as a task and tells the owner its result, and false says it word for word. "
        "By default it is said, unless it rings the owner and tells the agent what to do.",
    )


class _ScheduleOptions(Input, frozen=True):
    call: ScheduleCallee | None = Field(None, description="Whom a call rings.")
    destination_id: UUID | None = Field(None, description="Where each result of a task is sent too.")
    name: str | None = Field(None, max_length=200)
    catch_up: CatchUp | None = Field(None, description="For a task's times at which no runner was up.")
    timeout_seconds: float | None = Field(None, ge=1, le=86400)


class NewSchedule(_ScheduleOptions, frozen=True):
    brief: str = Field(max_length=runs.BRIEF_CHARACTERS)
    times: ScheduleTimes
    reminder: bool | None = Field(None, description="The owner is told the brief, and nothing runs.")


class ScheduleChange(_ScheduleOptions, frozen=True):
    """What is left out stays. `times` and `call` are replaced whole.

    Null clears `name`, `timeout_seconds` and `destination_id`.
    """

    brief: str | None = Field(None, max_length=runs.BRIEF_CHARACTERS)
    times: ScheduleTimes | None = None


class SchedulePreview(BaseModel, frozen=True):
    repeats: str = Field(description="In words.")
    time_zone: str
    next_times: list[datetime]


class ScheduleShown(SchedulePreview, frozen=True):
    schedule: Schedule
    briefing: bool = Field(description="Whether its task is the owner's briefing.")


class BriefingQuery(Input, frozen=True):
    language: str | None = Field(
        None, max_length=10, description="By default that of the agent's first line."
    )


@routes.get("/agents/{agent_id}/briefing")
async def get_briefing(ctx: RequestContext, agent: Agent, query: BriefingQuery) -> Briefing:
    """What is open in the inbox, today's bookings, reminders and open plans. It marks nothing as seen.

    To get it at set times, add a schedule whose brief is `Give me my briefing`.
    """
    async with ctx.scope() as scope:
        return await gather(scope, agent.id, datetime.now(UTC), query.language)


@routes.get("/schedules")
async def list_schedules(ctx: RequestContext, query: ScheduleQuery) -> Page[ScheduleShown]:
    """The account's schedules: the next first, then those that are paused, then those that are done."""
    async with ctx.scope() as scope:
        found = await schedules.every(scope, query.agent_id, done=query.include_done)
    page = query.among(
        found, lambda one: f"{one.next_at is None} {bool(one.paused_by)} {one.next_at} {one.id}"
    )
    shown = await asyncio.to_thread(lambda: [_shown(one) for one in page.items])
    return Page(items=shown, next_cursor=page.next_cursor)


@routes.post("/agents/{agent_id}/schedules", 201)
async def add_schedule(ctx: RequestContext, agent: Agent, body: NewSchedule) -> ScheduleShown:
    """Schedule a task for the agent, a call or a reminder."""
    now = datetime.now(UTC)
    to, line = (body.call.to, body.call.line) if body.call else (None, None)
    options = body.model_dump(exclude={"times", "call"}, exclude_none=True)
    async with ctx.scope() as scope:
        draft = Draft(
            timing=await _timing(body.times, (await accounts.current(scope)).time_zone, now), **options
        )
        values, task = (body.call.variables, body.call.task) if body.call else ({}, None)
        return _shown(
            await schedule_checks.add(scope, ctx.settings, agent, draft, to, line, now, values, task)
        )


@routes.get("/schedules/preview")
async def preview_schedule(ctx: RequestContext, query: SchedulePreviewQuery) -> SchedulePreview:
    """When a schedule would fire, or why those times would be refused."""
    async with ctx.scope() as scope:
        account, now = await accounts.current(scope), datetime.now(UTC)
    when = await _timing(query, account.time_zone, now)
    await asyncio.to_thread(timing.check, when, now, ctx.settings.shortest_interval_seconds)
    coming = await asyncio.to_thread(lambda: list(islice(when.after(now), query.count)))
    return SchedulePreview(repeats=read_back.repetition(when, now), time_zone=when.zone, next_times=coming)


@routes.post("/schedules/resume-restored")
async def resume_restored_schedules(ctx: RequestContext) -> Restored:
    """Resume all the schedules that a restore paused."""
    async with ctx.scope() as scope:
        return await schedules.resume_restored(scope, None, datetime.now(UTC))


@routes.get("/schedules/{schedule_id}")
async def get_schedule(ctx: RequestContext, schedule_id: UUID) -> ScheduleShown:
    """A schedule with its next times. `/runs?schedule_id=` has its runs."""
    async with ctx.scope() as scope:
        return _shown(await schedules.hold(scope, schedule_id))


@routes.patch("/schedules/{schedule_id}")
async def change_schedule(ctx: RequestContext, schedule_id: UUID, body: ScheduleChange) -> ScheduleShown:
    """Change a schedule. A task cannot become a call."""
    now = datetime.now(UTC)
    to, line = (body.call.to, body.call.line or "") if body.call else (None, None)
    changes = body.model_dump(include={"brief", "catch_up"}, exclude_none=True)
    changes |= body.model_dump(include={"name", "timeout_seconds", "destination_id"}, exclude_unset=True)
    async with ctx.scope() as scope:
        old = await schedules.hold(scope, schedule_id)
        if body.times:
            changes["timing"] = await _timing(body.times, old.timing.zone, now)
        return _shown(
            await schedule_checks.edit(
                scope,
                ctx.settings,
                old,
                old.model_copy(update=changes),
                to,
                line,
                now,
                body.call.variables if body.call else None,
                body.call.task if body.call else None,
            )
        )


@routes.post("/schedules/{schedule_id}/pause")
async def pause_schedule(ctx: RequestContext, schedule_id: UUID) -> ScheduleShown:
    """Keep a schedule from firing. A run of it that has not begun is cancelled."""
    async with ctx.scope() as scope:
        return _shown(await schedules.pause(scope, await schedules.hold(scope, schedule_id)))


@routes.post("/schedules/{schedule_id}/resume")
async def resume_schedule(ctx: RequestContext, schedule_id: UUID) -> ScheduleShown:
    """Let a paused schedule fire again, from now on."""
    async with ctx.scope() as scope:
        return _shown(
            await schedules.resume(scope, await schedules.hold(scope, schedule_id), datetime.now(UTC))
        )


@routes.post("/schedules/{schedule_id}/run", 201)
async def run_schedule(ctx: RequestContext, schedule_id: UUID, query: Repeatable) -> Run:
    """Run a schedule now, paused or not. Its own times stay as they are."""
    async with ctx.scope() as scope:
        found = await schedules.hold(scope, schedule_id)
        now, bounds = datetime.now(UTC), schedule_checks.bounds(ctx.settings)
        return await run_requests.once(
            scope, found.id, query.key, lambda: schedules.run_now(scope, found, now, bounds)
        )


@routes.delete("/schedules/{schedule_id}")
async def remove_schedule(ctx: RequestContext, schedule_id: UUID) -> None:
    """Delete a schedule. A run of it that has not begun is cancelled; its past runs stay."""
    async with ctx.scope() as scope:
        await schedules.remove(scope, await schedules.hold(scope, schedule_id))


async def _timing(times: ScheduleTimes, zone: str, now: datetime) -> Timing:
    if times.time_zone not in (None, zone):
        # It reads the system's whole list of zones.
        zone = await asyncio.to_thread(accounts.time_zone_named, times.time_zone or "")
    return timing.read(zone, now, times.at, times.every, times.cron)


def _shown(schedule: Schedule) -> ScheduleShown:
    return ScheduleShown(
        schedule=schedule,
        briefing=not schedule.is_wording and bool(briefing_words.language_of(schedule.brief)),
        repeats=read_back.repetition(schedule.timing, datetime.now(UTC)),
        time_zone=schedule.timing.zone,
        next_times=schedule.next_times(),
    )
