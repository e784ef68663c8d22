"""Accounts."""

from typing import Annotated

import typer

from knowledge import accounts
from policy import zones
from policy.errors import InvalidInputError, RefusedError
from voice_agent.cli.command import CommandContext, TimeZone, ask, command, group
from voice_agent.cli.output import table
from voice_agent.devstack.database import local_time_zone, opened
from voice_agent.services.account_deletion import delete_account

app = group()

Which = Annotated[str | None, typer.Argument(metavar="ACCOUNT", help="By id or name.")]


def named(ctx: CommandContext, which: str | None) -> str:
    """For a command that must not fall to the default account."""
    if (which := ctx.user if which is None else which) is None:
        raise InvalidInputError(
            "No account is named.", "Give its name or id, from `voice-agent account list`."
        )
    return which


@command(app)
async def add(
    ctx: CommandContext, name: Annotated[str, typer.Argument(metavar="NAME")], time_zone: TimeZone = None
) -> None:
    """Add an account, with a default agent. Its time zone is this machine's unless given."""
    # Not through call.opened: in an empty home, the account that is asked for is the first.
    async with opened(ctx.settings) as database:
        account = await accounts.add(database, name, local_time_zone() if time_zone is None else time_zone)
    standing = (
        "As the first, it is the operator's own."
        if account.is_operator
        else "It cannot use your provider keys until you run `voice-agent key grant` for it."
    )
    ctx.show(account, f"Added {account.name} ({account.id}), in {zones.shown(account.time_zone)}. {standing}")


@command(app, "list")
async def list_accounts(ctx: CommandContext) -> None:
    """List the accounts."""
    async with ctx.opened() as (database, _, _):
        found = await accounts.every(database)
    ctx.show(
        [dict(account, is_default=account is found[0]) for account in found],
        table(
            ("id", "time zone", "phone", "operator", "name"),
            [
                (
                    one.id,
                    zones.shown(one.time_zone),
                    one.phone_number or "",
                    "yes" if one.is_operator else "",
                    one.name,
                )
                for one in found
            ],
        ),
    )


@command(app)
async def operator(ctx: CommandContext, which: Which = None) -> None:
    """Make an account the operator's own, in place of the one that is.

    That account uses the environment's provider keys without a grant or a cap. It is the first account, until
    you name another. The change holds from the next session.
    """
    async with opened(ctx.settings) as database:
        account = await accounts.find(database, named(ctx, which))
        former = await accounts.make_operator(database, account)
    lines = [f"{account.name} is the operator's own account."]
    if former:
        lines.append(
            f"{former.name} cannot use your provider keys until you run `voice-agent key grant` for it."
        )
    ctx.show(account.model_copy(update={"is_operator": True}), " ".join(lines))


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
    lines = [f"{account.name} ({account.id}) is in {zones.shown(account.time_zone)}."]
    if account.phone_number:
        lines.append(f"A call to you rings {account.phone_number}.")
    ctx.show(account, "\n".join([*lines, *remarks]))


@command(app)
async def delete(
    ctx: CommandContext,
    which: Which = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete an account with all that it has, for good: no restore in this home brings it back.

    It removes the account's rows, queued jobs, spool files, kept audio and trunks. It is refused while the
    account is in a session. If it was the first account, the next becomes the default, but not the operator's own.
    """
    which = named(ctx, which)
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
        if account.is_operator and await accounts.every(database):
            remarks.append("No account is the operator's own now: `voice-agent account operator` names one.")
    remarks.append("Backups and exports that you made still hold it.")
    ctx.show(
        {"id": account.id, "name": account.name, "deleted": True, "remarks": remarks},
        " ".join([f"Deleted {account.name}.", *remarks]),
    )
