"""Consolidation and reflection."""

from typing import Annotated

import typer

from knowledge.learning import consolidation, on_demand, preferences, reflection
from knowledge.learning.preferences import Reflection
from knowledge.runs import Run
from policy.errors import InvalidInputError, UnavailableError
from policy.reflection import Interval
from voice_agent.cli.command import CommandContext, NoStart, Wait, command, group, one_of
from voice_agent.cli.improvement import listing
from voice_agent.cli.output import moment, table
from voice_agent.cli.run import awaited, show_run
from voice_agent.runs.learning.consolidation_overview import overview

consolidation_app = group()
reflection_app = group()

_SPELLINGS = {"6h": "six_hours", "6_hours": "six_hours", "1h": "hourly", "24h": "daily"}


@command(consolidation_app, "show")
async def show_consolidation(ctx: CommandContext) -> None:
    """Show how the agent consolidates, and how much it has yet to read."""
    await _consolidation(ctx)


@command(consolidation_app, "set")
async def set_consolidation(
    ctx: CommandContext,
    enabled: Annotated[
        bool | None, typer.Option("--on/--off", help="Whenever a conversation closes or goes idle.")
    ] = None,
    calls: Annotated[
        bool | None, typer.Option("--calls/--no-calls", help="Also read calls that have consent.")
    ] = None,
    retention_days: Annotated[
        int | None,
        typer.Option(
            metavar="DAYS",
            help="Archive a memory that applied itself once you have not said it for so long: 30 by "
            "default, 0 for never.",
        ),
    ] = None,
) -> None:
    """Change how the agent consolidates. `model set learning` chooses its model.

    A consolidation reads the turns since the last one, 31 days back at most, and proposes up to ten changes.
    It runs when a voice session or a call ends, or a chat has been idle for five minutes. Imported
    conversations are not read. Calls get at most half of the day's learning requests. A run that fails
    changes nothing, and is tried again after an hour, three times in all.

    The trial model only picks from your own English sentences that begin with I, my, we or our, and its picks
    always go to review.
    """
    if (enabled, calls, retention_days) == (None, None, None):
        raise InvalidInputError("There is nothing to change.", "See `voice-agent consolidation set --help`.")
    await _consolidation(ctx, enabled, calls, retention_days)


@command(consolidation_app, "run")
async def consolidate(
    ctx: CommandContext,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what it would do, and change nothing.")
    ] = False,
    no_start: NoStart = False,
) -> None:
    """Read what is new now, whether or not consolidation is on, and prune."""
    from voice_agent.services.runner import with_runner  # noqa: PLC0415

    done: list[Run] = []
    async with ctx.opened() as opened:
        database, account, agent = opened
        async with database.account(account.id) as scope:
            needed = bool(await consolidation.waiting(scope, agent))
        async with with_runner(database, ctx.settings, agent, start=not no_start and needed):
            while True:
                async with database.account(account.id) as scope:
                    seconds = ctx.settings.learning_seconds
                    run = await on_demand.start_next(scope, agent, done, seconds, dry_run=dry_run)
                if run is None:
                    break
                done.append(await awaited(opened, run))
        async with database.account(account.id) as scope:
            summary = await on_demand.conclude(scope, agent, done, dry_run=dry_run)
    made, pruned = summary.improvements, summary.pruned
    lines = [f"Conversation {str(run.about_id)[:8]}: {run.output}" for run in done if run.output]
    lines += [f"{'It would prune' if dry_run else 'Pruned'}: {memory.text}" for memory in pruned]
    lines += ["", listing(made), "", "Review them with `voice-agent improvement`."] if made else []
    told = "\n".join(lines) if done or lines else "There is nothing new to read."
    ctx.show({"runs": done, "improvements": made, "pruned": pruned}, told)
    if summary.stopped:
        raise UnavailableError(done[-1].outcome())


@command(reflection_app, "show")
async def show_reflection(ctx: CommandContext) -> None:
    """Show how often the agent reflects. `run list --kind reflection` shows when it has."""
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        _reflection(ctx, await preferences.reflection(scope, agent.id), account.time_zone)


@command(reflection_app, "set")
async def set_reflection(
    ctx: CommandContext,
    interval: Annotated[str, typer.Argument(metavar="INTERVAL", help="hourly, six-hours, daily or off.")],
) -> None:
    """Choose how often the agent reflects. A periodic reflection that is queued is cancelled.

    The default is six-hours. It reflects only if you have said something since the last time, and once it is
    free. It reads up to 12,000 characters of your latest conversations, and never calls.

    It may add or reword two lines of up to 200 characters, in a section headed Voice, Tone, Style, Working
    style, Manner or Judgment. An edit is refused if it replaces a line of yours, resembles one that you
    undid, or speaks of purpose, boundaries, permissions or personal facts.
    """
    written = "_".join(interval.lower().replace("-", " ").split())
    wanted = one_of(Interval, _SPELLINGS.get(written, written), "interval")
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        changed = await preferences.set_reflection(scope, agent.id, wanted)
    _reflection(ctx, changed, account.time_zone)


@command(reflection_app)
async def now(ctx: CommandContext, wait: Wait = True, no_start: NoStart = False) -> None:
    """Reflect once, as soon as the agent is free, also when reflection is off."""
    async with ctx.opened() as opened:
        async with opened.database.account(opened.account.id) as scope:
            run = await reflection.start_now(scope, opened.agent)
        await show_run(ctx, opened, run, wait=wait, start=not no_start)


async def _consolidation(
    ctx: CommandContext,
    enabled: bool | None = None,
    calls: bool | None = None,
    retention_days: int | None = None,
) -> None:
    async with ctx.scope() as (scope, agent):
        await preferences.set_consolidation(
            scope, agent.id, enabled=enabled, calls=calls, retention_days=retention_days
        )
        how = await overview(scope, agent, ctx.settings)
    rows = [
        ("Consolidation", "on" if how.enabled else "off"),
        ("Calls", "read, if they have consent" if how.calls else "not read"),
        ("Retention", f"{how.retention_days} days" if how.retention_days else "for ever"),
        ("Model", how.model),
        ("Unread conversations", how.unread),
        ("Requests today", f"{how.requests_today} of {how.daily_requests}"),
    ]
    ctx.show(how.model_dump(exclude={"daily_requests"}), table((), rows))


def _reflection(ctx: CommandContext, how: Reflection, time_zone: str) -> None:
    rows = [("Reflection", how.interval.replace("six_hours", "every six hours"))]
    rows += [("Next", f"{moment(how.next_at, time_zone)}, if there is something new")] if how.next_at else []
    ctx.show(how, table((), rows))
