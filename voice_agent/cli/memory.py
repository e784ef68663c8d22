"""An agent's memories."""

from typing import Annotated

import typer

from policy.channels import Audience
from voice_agent.cli.command import Call, command, group, one_of
from voice_agent.cli.output import table

app = group("What an agent knows.")


@command(app)
async def add(
    call: Call,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One fact, in your own words.")],
    audience: Annotated[str, typer.Option(help="Who may be told: owner, verified or anyone.")] = "owner",
    kind: Annotated[
        str, typer.Option(help="fact, preference, instruction, relationship, project or task.")
    ] = "fact",
) -> None:
    """Give the agent something to remember."""
    from knowledge import memories

    told, of_kind = one_of(Audience, audience, "audience"), one_of(memories.Kind, kind, "kind of memory")
    async with call.scope() as (scope, agent):
        limit = call.settings.memory_characters
        memory = await memories.add(scope, agent, text, kind=of_kind, audience=told, limit=limit)
    call.show(memory, f"{agent.name} remembers ({str(memory.id)[:8]}): {memory.text}")


@command(app, "list")
async def list_memories(call: Call) -> None:
    """List the agent's memories."""
    from knowledge import memories

    async with call.scope() as (scope, agent):
        found = await memories.of_agent(scope, agent.id)
    rows = [(str(memory.id)[:8], memory.kind, memory.audience, memory.text) for memory in found]
    call.show(found, table(("id", "kind", "audience", "text"), rows, f"{agent.name} has no memories yet."))


@command(app)
async def delete(
    call: Call, memory: Annotated[str, typer.Argument(metavar="ID", help="An id, or its start.")]
) -> None:
    """Delete a memory for good."""
    from knowledge import memories

    async with call.scope() as (scope, agent):
        deleted = await memories.delete(scope, agent.id, memory)
    call.show(deleted, f"Deleted: {deleted.text}")
