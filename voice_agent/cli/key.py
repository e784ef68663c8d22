"""Providers' keys."""

from typing import Annotated

import typer

from knowledge import secrets
from voice_agent.cli.command import CommandContext, ask_secret, command, group
from voice_agent.cli.output import table
from voice_agent.models.keys import Keys
from voice_agent.runtime.addresses import vault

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
