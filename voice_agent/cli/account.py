"""Accounts."""

from typing import Annotated

import typer

from knowledge import accounts
from policy.errors import InvalidInputError, RefusedError
from voice_agent.cli.command import CommandContext, TimeZone, ask, command, group
from voice_agent.cli.output import table
from voice_agent.devstack.database import local_time_zone, opened
from voice_agent.services.account_deletion import delete_account

app = group()


@command(app)
async def add(
    ctx: CommandContext, name: Annotated[str, typer.Argument(metavar="NAME")], time_zone: TimeZone = None
) -> None:
    """Add an account, with a default agent. Its time zone is this machine's unless given."""
    # Not through call.opened: in an empty home, the account that is asked for is the first.
    async with opened(ctx.settings) as database:
        account = await accounts.add(database, name, local_time_zone() if time_zone is None else time_zone)
    ctx.show(account, f"Added {account.name} ({account.id}), in {account.time_zone}.")


@command(app, "list")
async def list_accounts(ctx: CommandContext) -> None:
    """List the accounts."""
    async with ctx.opened() as (database, _, _):
        found = await accounts.every(database)
    ctx.show(
        [dict(account, is_default=account is found[0]) for account in found],
        table(
            ("id", "time zone", "phone", "name"),
            [(one.id, one.time_zone, one.phone_number or "", one.name) for one in found],
        ),
    )


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Annotated[str | None, typer.Argument(metavar="[ACCOUNT]", help="As --user.")] = None,
    name: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    time_zone: TimeZone = None,
    phone: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Your own, where a call to you rings; or `none`.")
    ] = None,
) -> None:
    """Change an account's name, time zone or telephone number."""
    from voice_agent.services.accounts import change_account  # noqa: PLC0415

    if name is None and time_zone is None and phone is None:
        raise InvalidInputError("There is nothing to change.", "Give --name, --time-zone or --phone.")
    ctx.user = ctx.user if which is None else which
    async with ctx.opened() as (database, old, _):
        account, remarks = await change_account(database, old, name=name, time_zone=time_zone, phone=phone)
    lines = [f"{account.name} ({account.id}) is in {account.time_zone}."]
    if account.phone_number:
        lines.append(f"A call to you rings {account.phone_number}.")
    ctx.show(account, "\n".join([*lines, *remarks]))


@command(app)
async def delete(
    ctx: CommandContext,
    which: Annotated[str | None, typer.Argument(metavar="ACCOUNT", help="By id or name.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete an account with all that it has, for good: no restore in this home brings it back.

    It removes the account's rows, queued jobs, spool files, kept audio and trunks. It is refused while the
    account is in a session. If it was the first account, the next becomes the default.
    """
    if (which := ctx.user if which is None else which) is None:
        raise InvalidInputError(
            "No account is named.", "Give its name or id, from `voice-agent account list`."
        )
    async with opened(ctx.settings) as database:
        account = await accounts.find(database, which)
        question = (
            f"This deletes {account.name} for good, with its agents, memories, conversations, lines and keys. "
            "`voice-agent export` keeps a copy.\nType its name to go on"
        )
        if not yes and ask(question).casefold() != account.name.casefold():
            raise RefusedError(
                "That was not confirmed, and nothing was deleted.", "Type the name, or say --yes."
            )
        remarks = await delete_account(database, ctx.settings, account)
    remarks.append("Backups and exports that you made still hold it.")
    ctx.show(
        {"id": account.id, "name": account.name, "deleted": True, "remarks": remarks},
        " ".join([f"Deleted {account.name}.", *remarks]),
    )
