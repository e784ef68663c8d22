"""What callers can book on a line. The group also has the commands of the system service."""

from typing import Annotated

import typer

from voice_agent.cli import autostart, output
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.hours import WhichLine, line_of
from voice_agent.services import bookable
from voice_agent.services.bookable import Bookable, ServiceChange, minutes_in

app = group()
app.add_typer(autostart.app)

Name = Annotated[str, typer.Argument(help="As callers would say it, such as 'Check-up'.")]
Length = Annotated[
    str | None, typer.Option("--length", "--minutes", metavar="TIME", help="Such as 45m or 1h. At first 30m.")
]
Before = Annotated[str | None, typer.Option(metavar="TIME", help="Kept free before it. At first none.")]
After = Annotated[
    str | None,
    typer.Option("--buffer-after", "--buffer", metavar="TIME", help="Kept free after it. At first none."),
]
Notice = Annotated[
    str | None, typer.Option(metavar="TIME", help="How soon it can start, such as 2h or 1d. At first 1h.")
]
DaysAhead = Annotated[
    int | None, typer.Option(metavar="N", help="How far ahead callers can book. At first 60.")
]
Step = Annotated[
    str | None, typer.Option(metavar="TIME", help="Between the starts that are offered. At first 15m.")
]


@command(app)
async def add(
    ctx: CommandContext,
    name: Name,
    which: WhichLine = None,
    length: Length = None,
    buffer_before: Before = None,
    buffer_after: After = None,
    notice: Notice = None,
    days_ahead: DaysAhead = None,
    step: Step = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Its new name.")] = None,
) -> None:
    """Add a service that callers can book, or change it."""
    given = ServiceChange(
        minutes_in(length),
        minutes_in(buffer_before),
        minutes_in(buffer_after),
        minutes_in(notice),
        days_ahead,
        minutes_in(step),
        rename,
    )
    async with ctx.opened() as opened:
        line = await line_of(opened, which)
        _show(ctx, await bookable.put(opened.database, ctx.settings, line, name, given, operator=True))


@command(app, "list")
async def list_services(ctx: CommandContext, which: WhichLine = None) -> None:
    """List the services that callers can book on a line."""
    async with ctx.opened() as opened:
        _show(ctx, bookable.shown(await line_of(opened, which)))


@command(app)
async def remove(ctx: CommandContext, name: Name, which: WhichLine = None) -> None:
    """Stop offering a service to callers. Its bookings stay."""
    async with ctx.opened() as opened:
        line = await line_of(opened, which)
        _show(ctx, await bookable.remove(opened.database, ctx.settings, line, name, operator=True))


def _show(ctx: CommandContext, shown: Bookable) -> None:
    rows = [
        (
            *(
                f"{minutes} min"
                for minutes in (
                    one.minutes,
                    one.buffer_before,
                    one.buffer_after,
                    one.notice_minutes,
                    one.step_minutes,
                )
            ),
            f"{one.days_ahead} days",
            one.name,
        )
        for one in shown.services
    ]
    headings = ("length", "before", "after", "notice", "step", "ahead", "service")
    table = output.table(headings, rows, "No services yet. Add one with `voice-agent service add`.")
    ctx.show(shown, "\n".join([table, *shown.remarks]))
