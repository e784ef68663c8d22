"""A line's opening hours."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from knowledge.lines import Line
from policy import times, zones
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, Opened, TimeZone, command, group
from voice_agent.services import hours
from voice_agent.services.hours import HoursChange, HoursShown
from voice_agent.services.line_options import line_named

app = group()

WhichLine = Annotated[str | None, typer.Option("--line", metavar="NUMBER", help="If you have several.")]
Dates = Annotated[str, typer.Argument(metavar="DATES", help="2027-12-24, or 2027-12-24..2027-12-31.")]


async def line_of(opened: Opened, which: str | None) -> Line:
    async with opened.database.account(opened.account.id) as scope:
        return await line_named(scope, which)


@command(app)
async def show(
    ctx: CommandContext,
    which: WhichLine = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Whether it is open then, such as 'Friday 17:30'.")
    ] = None,
) -> None:
    """Show a line's hours, whether it is open, and until when."""
    async with ctx.opened() as opened:
        line, now = await line_of(opened, which), datetime.now(UTC)
        if at is not None:
            now = times.instant(at, now, (await hours.timetable_of(opened.database, line, now)).zone)
        shown = await hours.shown(opened.database, line, now)
    ctx.show(shown, _told(shown))


@command(app, "set")
async def change(
    ctx: CommandContext,
    weekly: Annotated[
        str | None, typer.Argument(metavar="[HOURS]", help="Such as 'Mon-Fri 9-12, 14-18; Sat 9am-1pm'.")
    ] = None,
    which: WhichLine = None,
    time_zone: TimeZone = None,
    holidays: Annotated[
        str | None,
        typer.Option(
            metavar="PLACE", help="Close on its public holidays: US, or DE-BY with a region. Empty for none."
        ),
    ] = None,
    closed_greeting: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="In place of the greeting while it is closed. When it opens is added."
        ),
    ] = None,
    always_reachable: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A transfer target that is also rung while it is closed. Repeatable."
        ),
    ] = None,
    straight_through: Annotated[
        bool | None,
        typer.Option(
            "--straight-through-when-closed/--no-straight-through-when-closed",
            help="For contacts who go straight through.",
        ),
    ] = None,
) -> None:
    """Set a line's weekly hours and holidays. The next call goes by them."""
    given = HoursChange(
        weekly,
        time_zone,
        holidays,
        closed_greeting=closed_greeting,
        straight_through_when_closed=straight_through,
        always_reachable=always_reachable or None,
    )
    if given == HoursChange():
        raise InvalidInputError("There is nothing to change.", "See `voice-agent hours set --help`.")
    await _change(ctx, which, given)


@command(app, "except")
async def add_exception(
    ctx: CommandContext,
    dates: Dates,
    spans: Annotated[str, typer.Argument(metavar="HOURS", help="Such as '9-12', or 'closed'.")],
    which: WhichLine = None,
) -> None:
    """Give some days other hours than the week's, or open on a holiday."""
    await _change(ctx, which, HoursChange(add_exceptions={dates: spans}))


@command(app, "remove-exception")
async def remove_exception(ctx: CommandContext, dates: Dates, which: WhichLine = None) -> None:
    """Give those days their usual hours again."""
    await _change(ctx, which, HoursChange(remove_exceptions=[dates]))


@command(app)
async def remove(ctx: CommandContext, which: WhichLine = None) -> None:
    """Take a line's hours away. It is then always open, and callers cannot book."""
    async with ctx.opened() as opened:
        shown = await hours.remove(opened.database, ctx.settings, await line_of(opened, which), operator=True)
    ctx.show(shown, _told(shown))


async def _change(ctx: CommandContext, which: str | None, given: HoursChange) -> None:
    async with ctx.opened() as opened:
        shown = await hours.change(
            opened.database, ctx.settings, await line_of(opened, which), given, operator=True
        )
    ctx.show(shown, _told(shown))


def _told(shown: HoursShown) -> str:
    if shown.weekly is None:
        return f"{shown.number} has no opening hours, and so is always open."
    until = f" until {shown.until:%a %Y-%m-%d %H:%M}" if shown.until else ""
    lines = (
        f"{shown.number} is {'open' if shown.open else 'closed'}{until}, {zones.shown(shown.time_zone)} time.",
        f"Hours: {shown.weekly}",
        f"Holidays: {shown.holidays or 'none'}",
        *(f"  {one.day}: closed, {one.name}" for one in shown.coming_holidays),
        shown.exceptions and "Exceptions:",
        *(f"  {one.dates}: {one.hours}" for one in shown.exceptions),
        shown.closed_greeting and f"Greeting while closed: {shown.closed_greeting}",
        shown.always_reachable and f"Reachable while closed: {', '.join(shown.always_reachable)}",
        shown.straight_through_when_closed and "Contacts go straight through also while it is closed.",
        *shown.remarks,
    )
    return "\n".join(str(line) for line in lines if line)
