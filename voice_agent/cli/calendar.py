"""The calendars that bookings go into. Their service loads aiohttp, so each command imports it."""

from pathlib import Path
from typing import Annotated

import typer

from knowledge import calendars
from knowledge.calendars import Calendar
from policy.errors import UnavailableError
from policy.slots import MAIN_CALENDAR
from voice_agent.cli import line_ways, output
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.hours import WhichLine, line_of
from voice_agent.runtime import addresses
from voice_agent.services import bookable

app = group()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The calendar's.")]
Which = Annotated[str, typer.Option("--name", metavar="NAME", help="Which of your calendars.")]


@command(app, "list")
async def list_calendars(ctx: CommandContext) -> None:
    """List your calendars."""
    from voice_agent.services.calendars import every

    async with ctx.scope() as (scope, _):
        found = await every(scope)
    rows = [
        (one.name, "on" if one.has_feed else "off", f"{one.url or 'built in'} {one.problem or ''}")
        for one in found
    ]
    ctx.show(found, output.table(("name", "feed", "kept in"), rows))


@command(app)
async def connect(
    ctx: CommandContext,
    url: Annotated[
        str, typer.Argument(help="Of the CalDAV server, of your account there, or of one calendar.")
    ],
    username: Annotated[str, typer.Option(help="Its password is asked for.")] = "",
    password_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="It holds the password alone.")
    ] = None,
    choose: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its name on the server, if you have several there.")
    ] = None,
    name: Which = MAIN_CALENDAR,
) -> None:
    """Keep bookings in a CalDAV calendar, whose other events then block time."""
    from voice_agent.services import calendars as service

    password = line_ways.read_password(password_file or Path("-")) if username or password_file else ""
    async with ctx.opened() as (database, account, _):
        calendar = await service.connect(
            database, ctx.settings, account.id, name, url, username, password, operator=True, choice=choose
        )
    ctx.show(calendar, " ".join(filter(None, [_told(calendar), calendar.problem])))


@command(app)
async def check(ctx: CommandContext, name: Which = MAIN_CALENDAR) -> None:
    """Reach a calendar's server now, and follow what was moved or deleted there."""
    from voice_agent.services import calendars as service

    async with ctx.opened() as (database, account, _):
        calendar = await service.check(database, ctx.settings, account.id, name)
    if calendar.problem:
        raise UnavailableError(calendar.problem)
    ctx.show(calendar, _told(calendar))


@command(app)
async def disconnect(ctx: CommandContext, name: Which = MAIN_CALENDAR) -> None:
    """Make a calendar built in again, and forget its password. Its bookings stay, here and on the server."""
    from voice_agent.services import calendars as service

    async with ctx.opened() as (database, account, _):
        calendar = await service.disconnect(database, ctx.settings, account.id, name)
    ctx.show(calendar, _told(calendar))


@command(app)
async def feed(
    ctx: CommandContext,
    name: Which = MAIN_CALENDAR,
    off: Annotated[bool, typer.Option("--off", help="Have no feed.")] = False,
) -> None:
    """Print a new private address to subscribe to. The earlier one stops working."""
    from voice_agent.services import calendars as service

    async with ctx.scope() as (scope, _):
        if off:
            await service.remove_feed(scope, name)
            url = None
        elif console := addresses.console_url(ctx.settings):
            url = await service.new_feed(scope, name, console)
        else:
            raise UnavailableError(
                "The console, which serves the feed, is not running.",
                "Start `voice-agent dev` or `voice-agent serve`.",
            )
    ctx.show({"url": url}, url or "The calendar has no feed.")


@command(app)
async def add(ctx: CommandContext, name: Name) -> None:
    """Add a built-in calendar, for a line that should not share the main one's time."""
    async with ctx.scope() as (scope, _):
        calendar = await calendars.ensure(scope, name)
    ctx.show(calendar, _told(calendar))


@command(app)
async def use(ctx: CommandContext, name: Name, which: WhichLine = None) -> None:
    """Have a line book in this calendar from now on."""
    async with ctx.opened() as opened:
        line = await line_of(opened, which)
        shown = await bookable.use_calendar(opened.database, ctx.settings, line, name, operator=True)
    ctx.show(shown, f"{shown.number} books in {shown.calendar}.")


@command(app)
async def rename(
    ctx: CommandContext, name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]
) -> None:
    """Rename a calendar other than `main`. Its lines, bookings and feed stay with it."""
    async with ctx.scope() as (scope, _):
        renamed = await calendars.rename(scope, await calendars.find(scope, name), new_name)
    ctx.show(renamed, f"The calendar is now {renamed.name}.")


@command(app)
async def remove(ctx: CommandContext, name: Name) -> None:
    """Remove a calendar that no line uses, with its past bookings."""
    from voice_agent.services import calendars as service

    async with ctx.scope() as (scope, _):
        await service.remove(scope, name)
    ctx.show({"removed": name}, "Removed.")


def _told(calendar: Calendar) -> str:
    return (
        f"The calendar {calendar.name} is {f'connected to {calendar.url}' if calendar.url else 'built in.'}"
    )
