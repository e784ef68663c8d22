"""The owner's own numbers and PIN."""

from typing import Annotated

import typer

from knowledge import owner_phone
from voice_agent.cli.command import CommandContext, ask_secret, command, group
from voice_agent.cli.contact import Region
from voice_agent.services.owner_phone import change_numbers

app = group()


@command(app)
async def show(ctx: CommandContext) -> None:
    """Show your numbers, and whether you have a PIN."""
    async with ctx.scope() as (scope, _):
        access = await owner_phone.access(scope)
    ctx.show(access, _told(access, ctx.settings.daily_pin_tries))


@command(app, "set")
async def change(
    ctx: CommandContext,
    add_number: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="One that you ring from.")
    ] = None,
    remove_number: Annotated[list[str] | None, typer.Option(metavar="NUMBER")] = None,
    pin: Annotated[
        bool | None,
        typer.Option("--pin/--no-pin", help="Ask for a new PIN of 6 to 8 digits, or remove yours."),
    ] = None,
    region: Region = None,
) -> None:
    """Change your numbers or your PIN.

    Ring one of your lines from such a number, and key in the PIN and #. You then get your messages, reminders
    and memories. A change ends any call that the old PIN or number has opened.
    """
    new_pin = ask_secret("PIN").strip() if pin else None
    async with ctx.scope() as (scope, _):
        await change_numbers(scope, add_number or (), remove_number or (), region)
        if pin is not None:
            await owner_phone.set_pin(scope, new_pin)
        access = await owner_phone.access(scope)
    ctx.show(access, _told(access, ctx.settings.daily_pin_tries))


def _told(access: owner_phone.Access, tries_a_day: int) -> str:
    lines = [f"Your numbers: {', '.join(access.numbers) or 'none'}."]
    if not access.numbers:
        lines.append("Add one with `voice-agent owner-phone set --add-number NUMBER`.")
    if not access.has_pin:
        lines.append("You have no PIN. Set one with `voice-agent owner-phone set --pin`.")
    elif access.wrong_pins_today >= tries_a_day:
        lines.append(
            f"Your PIN is locked until tomorrow, after {access.wrong_pins_today} wrong ones. A new one works at once."
        )
    elif access.numbers:
        lines.append("Ring one of your lines from there, and key in your PIN and #.")
    return "\n".join(lines)
