"""Providers' keys, and other accounts' use of the operator's."""

from typing import Annotated

import typer

from knowledge import accounts, key_grants, secrets
from knowledge.key_grants import Allowance
from policy.allowance import DEFAULT_CAP
from voice_agent.cli.account import Which, named
from voice_agent.cli.command import CommandContext, ask_secret, command, group
from voice_agent.cli.output import table
from voice_agent.models.keys import Keys
from voice_agent.runtime.addresses import vault
from voice_agent.services import key_grants as granting

app = group()

Name = Annotated[str, typer.Argument(metavar="NAME", help="openai, a plugin's name, or one of your own.")]


@command(app, "set")
async def store(ctx: CommandContext, name: Name) -> None:
    """Store a key. It is asked for, or read from standard input, and so stays out of the shell's history.

    A stored key is used before the provider's environment variable, from the next session on.
    """
    name = secrets.key_name(name)
    key = ask_secret(f"Key for {name}")
    async with ctx.scope() as (scope, _):
        await secrets.store(scope, vault(ctx.settings), name, key)
    ctx.show({"name": name, "source": "stored"}, f"Stored the key {name}. The next session uses it.")


@command(app, "list")
async def list_keys(ctx: CommandContext) -> None:
    """List the names of the keys that this account has."""
    async with ctx.scope() as (scope, _):
        keys = await Keys.load(scope, ctx.settings)
    rows = list(keys.sources().items())
    ctx.show(
        [{"name": name, "source": source} for name, source in rows],
        table(("name", "source"), rows, "No keys."),
    )


@command(app)
async def remove(ctx: CommandContext, name: Name) -> None:
    """Remove a stored key."""
    async with ctx.scope() as (scope, _):
        await secrets.remove(scope, name)
    ctx.show({"name": secrets.key_name(name)}, f"Removed the key {secrets.key_name(name)}.")


@command(app)
async def grant(
    ctx: CommandContext,
    which: Which = None,
    tokens: Annotated[
        int | None,
        typer.Option(min=0, max=10**15, help=f"Model tokens in a day. At first {DEFAULT_CAP.tokens:,}."),
    ] = None,
    speech_minutes: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10**9,
            help=f"Minutes heard and spoken in a day. At first {DEFAULT_CAP.speech_minutes}.",
        ),
    ] = None,
) -> None:
    """Let another account use the provider keys of this installation's environment, up to a daily cap.

    Run it again to change a cap. A cap of 0 grants none of that kind. Keys that you stored with `key set` are
    never shared.
    """
    ctx.user = named(ctx, which)
    async with ctx.opened() as (database, account, _):
        granted = await granting.grant(database, account, tokens, speech_minutes)
    assert granted.cap
    ctx.show(
        granted, f"{account.name} may use {granting.described(granted.cap)} a day on the environment's keys."
    )


@command(app)
async def revoke(ctx: CommandContext, which: Which = None) -> None:
    """Take back an account's use of your keys. That also cuts into its calls and runs that are under way."""
    ctx.user = named(ctx, which)
    async with ctx.opened() as (database, account, _):
        had_one = await granting.revoke(database, account)
        numbers = await granting.lines_without_models(database, ctx.settings, account)
    lines = [f"{account.name} may no longer use your keys." if had_one else f"{account.name} has no grant."]
    if numbers:
        lines.append(
            f"It has no models of its own for calls to {', '.join(numbers)}: callers hear an apology."
        )
    ctx.show({"account": account.name, "revoked": had_one, "lines_without_models": numbers}, " ".join(lines))


@command(app)
async def usage(
    ctx: CommandContext,
    which: Annotated[
        str | None, typer.Argument(metavar="[ACCOUNT]", help="Else every other account.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=3660, help="List the use on each of this many days instead.")
    ] = None,
) -> None:
    """Show what other accounts may use of your keys, and what they have used today. A day is counted in UTC."""
    which = ctx.user if which is None else which
    async with ctx.opened() as (database, _, _):
        only = None if which is None else (await accounts.find(database, which)).id
        if days:
            used = await key_grants.by_day(database, days, only)
            rows = [(one.day, f"{one.tokens:,}", f"{one.speech_minutes:,.1f}", one.account) for one in used]
            ctx.show(
                used, table(("day", "tokens", "speech minutes", "account"), rows, "No use in those days.")
            )
            return
        every = await key_grants.every(database)
    found = [one for one in every if (one.account_id == only if only else not one.is_operator)]
    headings = ("tokens", "speech minutes", "grant", "account")
    ctx.show(found, table(headings, map(_row, found), "There is no other account."))


def _row(one: Allowance) -> tuple[str, ...]:
    tokens, minutes = f"{one.used.tokens:,}", f"{one.used.speech_minutes:,.1f}"
    if one.cap is None:
        return tokens, minutes, "not needed" if one.is_operator else "none", one.account
    return (
        f"{tokens} of {one.cap.tokens:,}",
        f"{minutes} of {one.cap.speech_minutes:,.0f}",
        "from the upgrade" if one.from_upgrade else "granted",
        one.account,
    )
