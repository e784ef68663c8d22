"""Schedules."""

from datetime import UTC, datetime
from itertools import islice, takewhile
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

from knowledge import accounts, destinations, owner_phone, runs, schedules
from knowledge.accounts import Account
from knowledge.database import Scope
from knowledge.schedules import Schedule
from policy import read_back, times, timing, variables, zones
from policy.errors import InvalidInputError
from policy.schedule_rules import CatchUp
from voice_agent.cli.command import CommandContext, NoStart, TimeZone, Wait, command, group, one_of
from voice_agent.cli.output import moment, table
from voice_agent.cli.run import show_run
from voice_agent.language import briefing_words
from voice_agent.runtime import addresses, processes
from voice_agent.tools import schedule_checks

app = group()

Which = Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its name, its id, or the start of that.")]
At = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Once, like 'tomorrow 9am' or 'in 20m'. With --every, the first time."),
]
Every = Annotated[str | None, typer.Option(metavar="INTERVAL", help="Like 15m, 2h or 1d.")]
Cron = Annotated[
    str | None,
    typer.Option(
        metavar="EXPRESSION",
        help="Five fields, like '0 9 * * mon-fri', which may use L and #; or @hourly, @daily, @weekly, "
        "@monthly or @yearly.",
    ),
]
Name = Annotated[str | None, typer.Option(help="To use in place of its id.")]
Callee = Annotated[
    str | None,
    typer.Option(
        "--call", metavar="TO", help="Ring `me`, a contact or a number, and say the text or its result."
    ),
]
Task = Annotated[
    bool | None,
    typer.Option(
        "--task/--say",
        help="With --call: do the text as a task and tell you the result, or say it word for word. By default it is "
        "said, unless it rings you and tells the agent what to do, as 'Give me my briefing' does.",
    ),
]
Notify = Annotated[
    str | None,
    typer.Option(
        metavar="DESTINATION", help="Send each result of a task there too. `notify list` has the names."
    ),
]
Line = Annotated[str | None, typer.Option("--from", metavar="NUMBER", help="The line for a call.")]
Variables = Annotated[
    list[str] | None,
    typer.Option("--var", metavar="NAME=VALUE", help="Repeatable: for each {{NAME}} in the words of a call."),
]
Missed = Annotated[
    str | None,
    typer.Option(
        metavar="once|skip",
        help="once, the default, gives a task's missed times one run together; skip gives them none.",
    ),
]
Timeout = Annotated[float | None, typer.Option(min=1, max=86400, metavar="SECONDS", help="For a task's run.")]


@command(app)
async def add(
    ctx: CommandContext,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The task, or the exact words of a call.")],
    at: At = None,
    every: Every = None,
    cron: Cron = None,
    time_zone: TimeZone = None,
    to: Callee = None,
    line: Line = None,
    name: Name = None,
    catch_up: Missed = None,
    timeout: Timeout = None,
    remind: Annotated[bool, typer.Option("--remind", help="Tell you the text, as a reminder.")] = False,
    var: Variables = None,
    task: Task = None,
    notify: Notify = None,
) -> None:
    """Schedule a task, a call or a reminder. Times are in the account's zone unless one is given.

    The task "Give me my briefing" needs no model and no grant. Quiet hours do not apply to your own number.

    A time with two readings, such as `at 9` or `3/4`, is refused. An account has at most 1,000 schedules that
    are not done. The words of a call or a reminder may have 400 characters.

    A time is missed if no runner finds it within a minute. A time is skipped while the schedule's previous
    run is still queued or running.

    When the clocks change, a cron with a fixed hour and minute fires once that day, and one whose hour or
    minute begins with `*` follows the clocks. An interval of whole days keeps its time of day, and any other
    keeps its length.
    """
    if line is not None and to is None:
        raise InvalidInputError("--from is for a call.", "Give --call too, or leave it out.")
    if (at, every, cron) == (None, None, None):
        raise InvalidInputError(
            "It does not say when.", "Add --at 'tomorrow 7:30am', --every 2h or --cron '30 7 * * mon-fri'."
        )
    options = _options(name, catch_up, timeout)
    zone = None if time_zone is None else accounts.time_zone_named(time_zone)
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        now = datetime.now(UTC)
        when = timing.read(zone or account.time_zone, now, at, every, cron)
        options |= await _destination(scope, notify)
        draft = schedules.Draft(brief=text, timing=when, reminder=remind, **options)
        made = await schedule_checks.add(
            scope, ctx.settings, agent, draft, to, line, now, variables.assigned(var or ()), task
        )
        delivery = await _delivery(scope, made)
    _report(ctx, account, "Scheduled", made, delivery)


@command(app)
async def edit(
    ctx: CommandContext,
    schedule: Which,
    text: Annotated[str | None, typer.Option(help="The task, or the exact words of a call.")] = None,
    at: At = None,
    every: Every = None,
    cron: Cron = None,
    time_zone: TimeZone = None,
    to: Callee = None,
    line: Line = None,
    name: Name = None,
    catch_up: Missed = None,
    timeout: Timeout = None,
    var: Variables = None,
    task: Task = None,
    notify: Notify = None,
) -> None:
    """Change a schedule. What you leave out stays as it is.

    --at alone moves an interval's start, and --tz alone keeps the time of day. --notify '' stops the sending.
    """
    changes = _options(name, catch_up, timeout) | ({} if text is None else {"brief": text})
    if not changes and all(one is None for one in (at, every, cron, time_zone, to, line, var, task, notify)):
        raise InvalidInputError("There is nothing to change.", "See `voice-agent schedule edit --help`.")
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        old, now = await schedules.find(scope, schedule), datetime.now(UTC)
        zone = old.timing.zone if time_zone is None else accounts.time_zone_named(time_zone)
        changes["timing"] = timing.edited(old.timing, zone, now, at, every, cron)
        changes |= await _destination(scope, notify)
        given = (old.call.variables if old.call else {}) | variables.assigned(var) if var else None
        changed = await schedule_checks.edit(
            scope, ctx.settings, old, old.model_copy(update=changes), to, line, now, given, task
        )
        delivery = await _delivery(scope, changed)
    _report(ctx, account, "Changed", changed, delivery)


@command(app, "list")
async def list_schedules(
    ctx: CommandContext,
    everything: Annotated[bool, typer.Option("--all", help="Those that are done, too.")] = False,
) -> None:
    """List the account's schedules, the next first; with --agent, that agent's."""
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await schedules.every(scope, agent.id if ctx.agent else None, done=everything)
    rows = [
        (
            one.handle,
            one.name or "",
            one.agent,
            moment(one.next_at, account.time_zone) if one.next_at and one.status == "active" else one.status,
            _repeats(one, account),
            f"{f'Call {one.call.party}: ' if one.call else 'Reminder: ' * one.reminder}{one.brief[:60]}",
        )
        for one in found
    ]
    listed = table(("id", "name", "agent", "next", "repeats", "what"), rows, "Nothing is scheduled.")
    ctx.show(found, "\n".join([listed, *sorted({one.waits_because for one in found if one.waits_because})]))


@command(app)
async def show(ctx: CommandContext, schedule: Which) -> None:
    """Show a schedule, with its next times and its latest runs."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await schedules.find(scope, schedule)
        latest = await runs.recent(scope, schedule_id=found.id, limit=10)
    times = [due.astimezone(ZoneInfo(found.timing.zone)).isoformat() for due in found.next_times()]
    skipped = found.skipped_at and f"{moment(found.skipped_at, account.time_zone)}: {found.skipped_because}"
    rows = [
        ("Schedule", f"{found.id}, of {found.agent}"),
        ("Name", found.name),
        ("Status", f"paused ({found.paused_by})" if found.status == "paused" else found.status),
        ("Why", found.waits_because),
        ("When", _when(found, account)),
        ("Rings", found.call and f"{found.call.number} {found.call.contact or ''}"),
        ("Says" if found.is_wording else "Task", found.brief),
        ("Sent to", found.destination),
        *(
            ("Variable", f"{name}={value}")
            for name, value in (found.call.variables if found.call else {}).items()
        ),
        ("Catch-up", None if found.call else found.catch_up),
        *(("Next", due) for due in times),
        ("Last skipped", skipped),
        *(
            (
                "Run",
                f"{str(one.id)[:8]}, {moment(one.created_at, account.time_zone)}: {one.status}. {one.error or ''}",
            )
            for one in latest
        ),
    ]
    ctx.show(
        found.model_dump() | {"next_times": times, "runs": latest}, table((), [row for row in rows if row[1]])
    )


@command(app)
async def pause(ctx: CommandContext, schedule: Which) -> None:
    """Keep a schedule from firing. A run of it that has not begun is cancelled."""
    async with ctx.scope() as (scope, _):
        paused = await schedules.pause(scope, await schedules.find(scope, schedule))
    ctx.show(paused, f"{paused.handle} is {paused.status}.")


@command(app)
async def resume(
    ctx: CommandContext,
    schedule: Annotated[str | None, typer.Argument(metavar="[SCHEDULE]", help="Its name or id.")] = None,
    restored: Annotated[bool, typer.Option("--restored", help="All that a restore paused.")] = False,
) -> None:
    """Let a paused schedule fire again, from now on."""
    if (schedule is None) != restored:
        raise InvalidInputError("Say what to resume.", "Give either a schedule or --restored.")
    now = datetime.now(UTC)
    if schedule is not None:
        async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
            one = await schedules.resume(scope, await schedules.find(scope, schedule), now)
            delivery = await _delivery(scope, one)
        _report(ctx, account, "Resumed", one, delivery)
        return
    async with ctx.scope() as (scope, agent):
        done = await schedules.resume_restored(scope, agent.id if ctx.agent else None, now)
    remarks = [
        f"{one.handle} stays paused, since its time has passed: {one.brief[:60]}" for one in done.passed
    ]
    ctx.show(dict(done), "\n".join([f"Resumed {len(done.resumed)}.", *remarks]))


@command(app)
async def run(ctx: CommandContext, schedule: Which, wait: Wait = True, no_start: NoStart = False) -> None:
    """Run a schedule now, paused or not. Its own times stay as they are."""
    async with ctx.opened() as opened:
        async with opened.database.account(opened.account.id) as scope:
            found = await schedules.find(scope, schedule)
            if found.call and wait and not no_start:
                # Only a runner is started for this command, and a call needs more.
                addresses.running_livekit(ctx.settings)
            started = await schedules.run_now(
                scope, found, datetime.now(UTC), schedule_checks.bounds(ctx.settings)
            )
        await show_run(ctx, opened, started, wait=wait, start=not no_start)


@command(app)
async def remove(ctx: CommandContext, schedule: Which) -> None:
    """Delete a schedule. A run of it that has not begun is cancelled; its past runs stay."""
    async with ctx.scope() as (scope, _):
        await schedules.remove(scope, found := await schedules.find(scope, schedule))
    ctx.show({"id": found.id, "removed": True}, f"Removed {found.handle}.")


@command(app)
async def preview(
    ctx: CommandContext,
    cron: Annotated[str | None, typer.Argument(metavar="[CRON]", help="Five fields, in quotes.")] = None,
    at: At = None,
    every: Every = None,
    time_zone: TimeZone = None,
    after: Annotated[str | None, typer.Option(metavar="TIME", help="By default, now.")] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, metavar="N")] = 5,
) -> None:
    """Print when a schedule would fire. With --tz it needs no database; without, the zone is the account's."""
    if time_zone is None:
        async with ctx.opened() as (_, account, _):
            time_zone = account.time_zone
    zone = ZoneInfo(accounts.time_zone_named(time_zone))
    start = times.instant("now" if after is None else after, datetime.now(UTC), zone)
    coming = timing.read(zone.key, start, at, every, cron).after(start)
    # Python's calendar ends in 9999.
    within = takewhile(lambda due: due.year < 9900, coming)
    found = [due.astimezone(zone) for due in islice(within, count)]
    ctx.show(
        [due.isoformat() for due in found],
        "\n".join(f"{due:%a} {due.isoformat()}" for due in found) or "That time has passed.",
    )


def _options(name: str | None, catch_up: str | None, timeout: float | None) -> dict[str, Any]:
    missed = None if catch_up is None else one_of(CatchUp, catch_up, "catch-up")
    if timeout is not None and not timeout >= 1:  # NaN passes the option's own range
        raise InvalidInputError("The timeout is not a number.", "Give seconds.")
    given = {"name": name, "catch_up": missed, "timeout_seconds": timeout}
    return {key: value for key, value in given.items() if value is not None}


async def _destination(scope: Scope, name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    return {"destination_id": (await destinations.find(scope, name)).id if name else None}


async def _delivery(scope: Scope, schedule: Schedule) -> list[str]:
    """Who will hear or read what."""
    call, is_briefing = schedule.call, not schedule.is_wording and briefing_words.language_of(schedule.brief)
    result, lines = "your briefing" if is_briefing else "the task's result", []
    if call and not call.task:
        words = variables.spoken(schedule.brief, call.variables)
        lines.append(f"It rings {call.number}, and whoever answers will hear: {words}")
        if await owner_phone.is_own(scope, call.number):
            lines.append("To have that done as a task, and hear its result, use `schedule edit` with --task.")
    elif call:
        lines.append(f"It rings {call.number}, and reads {result} once your PIN is keyed in.")
    elif is_briefing:
        lines.append(
            "Your briefing will be among the notices, in the console and in `voice-agent notice list`."
        )
    if schedule.destination:
        lines.append(f"{schedule.destination} is sent {result}.")
    return lines


def _report(
    ctx: CommandContext, account: Account, done: str, schedule: Schedule, delivery: list[str]
) -> None:
    from voice_agent.devstack.service_specs import Service  # noqa: PLC0415

    lines = [f"{done} {schedule.handle}: {_when(schedule, account)}.", *delivery]
    if schedule.status != "active":
        lines.append(schedule.waits_because or f"It is {schedule.status}.")
    elif not processes.find(ctx.settings.home, Service.RUNNER):
        lines.append("This home has no runner up. Schedules fire while one is: start `voice-agent dev`.")
    ctx.show(schedule, "\n".join(lines))


def _when(schedule: Schedule, account: Account) -> str:
    return read_back.when(schedule.timing, datetime.now(UTC), account.time_zone)


def _repeats(schedule: Schedule, account: Account) -> str:
    timing = schedule.timing
    if timing.cron:
        return (
            timing.cron if timing.zone == account.time_zone else f"{timing.cron} ({zones.shown(timing.zone)})"
        )
    return read_back.interval(timing.every_seconds) if timing.every_seconds else "once"
