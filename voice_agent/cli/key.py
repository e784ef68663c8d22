"""Providers' keys."""

from typing import Annotated

import typer

from voice_agent.cli.command import Call, ask_secret, command, group
from voice_agent.cli.output import table

app = group("Providers' keys, stored encrypted and never printed.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="openai, a plugin's name, or one of your own.")]


@command(app, "set")
async def store(call: Call, name: Name) -> None:
    """Store a key. It is asked for, or read from standard input, and so stays out of the shell's history."""
    from knowledge import secrets
    from voice_agent.runtime.addresses import vault

    name = secrets.key_name(name)
    key = ask_secret(f"Key for {name}")
    async with call.scope() as (scope, _):
        await secrets.store(scope, vault(call.settings), name, key)
    call.show({"name": name, "source": "stored"}, f"Stored the key {name}. The next session uses it.")


@command(app, "list")
async def list_keys(call: Call) -> None:
    """List the names of the keys that this account has."""
    from voice_agent.models.keys import Keys

    async with call.scope() as (scope, _):
        keys = await Keys.load(scope, call.settings)
    rows = list(keys.sources().items())
    call.show(
        [{"name": name, "source": source} for name, source in rows],
        table(("name", "source"), rows, "No keys."),
    )


@command(app)
async def remove(call: Call, name: Name) -> None:
    """Remove a stored key."""
    from knowledge import secrets

    async with call.scope() as (scope, _):
        await secrets.remove(scope, name)
    call.show({"name": secrets.key_name(name)}, f"Removed the key {secrets.key_name(name)}.")
