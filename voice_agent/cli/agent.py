"""An account's agents."""

from typing import Annotated

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.command import Call, command, group
from voice_agent.cli.output import table

app = group("An account's agents.")

_DESCRIPTION = typer.Option(help="What it is for. This is part of its prompt.")


@command(app)
async def add(
    call: Call,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    description: Annotated[str, _DESCRIPTION] = "",
) -> None:
    """Add an agent, with memories, grants and models of its own."""
    from knowledge import agents

    async with call.scope() as (scope, _):
        agent = await agents.add(scope, name, description)
    call.show(agent, f"Added {agent.name}. Choose it with --agent.")


@command(app, "list")
async def list_agents(call: Call) -> None:
    """List the account's agents."""
    from knowledge import agents

    async with call.scope() as (scope, _):
        found = await agents.every(scope)
    rows = [(agent.name, "yes" if agent.is_default else "", agent.description) for agent in found]
    call.show(found, table(("name", "default", "description"), rows))


@command(app, "set")
async def change(
    call: Call,
    which: Annotated[str | None, typer.Argument(metavar="[AGENT]", help="As --agent.")] = None,
    name: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    greeting: Annotated[
        str | None, typer.Option(help="Its first words; empty for the standard ones.")
    ] = None,
    default: Annotated[bool, typer.Option("--default", help="Make it the account's default.")] = False,
) -> None:
    """Change an agent. Its next session has the change."""
    from knowledge import agents

    if (name, description, greeting, default) == (None, None, None, False):
        raise InvalidInputError(
            "There is nothing to change.", "Give --name, --description, --greeting or --default."
        )
    call.agent = call.agent if which is None else which
    async with call.scope() as (scope, agent):
        agent = await agents.change(
            scope, agent, name=name, description=description, greeting=greeting, make_default=default
        )
    call.show(agent, f"Changed {agent.name}.")
