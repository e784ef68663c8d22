"""An account's agents."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge import agents
from knowledge.fleet import lifecycle
from knowledge.fleet.ledger import recent
from policy.errors import InvalidInputError, RefusedError
from policy.lifecycle import State
from voice_agent.cli.command import CommandContext, LimitOption, ask, command, group
from voice_agent.cli.output import moment, printable, table
from voice_agent.runtime.progress import say

if TYPE_CHECKING:
    from voice_agent.fleet.agent_tree import Described

app = group()

_DESCRIPTION = typer.Option(help="What it is for. This is part of its prompt.")
Which = Annotated[str | None, typer.Argument(metavar="[AGENT]", help="As --agent.")]
Discard = Annotated[bool, typer.Option("--discard-events", help="Drop the events that it holds.")]


@command(app)
async def add(
    ctx: CommandContext,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    description: Annotated[str, _DESCRIPTION] = "",
) -> None:
    """Add an agent, with memories, grants and models of its own.

    A name may have 80 characters, and a description 2,000.
    """
    async with ctx.scope() as (scope, _):
        agent = await agents.add(scope, name, description)
    ctx.show(agent, f"Added {agent.name}. Choose it with --agent.")


@command(app, "list")
async def list_agents(ctx: CommandContext) -> None:
    """List the account's agents."""
    async with ctx.scope() as (scope, _):
        found = await agents.every(scope)
    rows = [
        (agent.name, "yes" if agent.is_default else "", agent.state, agent.description) for agent in found
    ]
    ctx.show(found, table(("name", "default", "state", "description"), rows))


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Which = None,
    name: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    greeting: Annotated[
        str | None, typer.Option(help="Its first words; empty for the standard ones.")
    ] = None,
    default: Annotated[bool, typer.Option("--default", help="Make it the account's default.")] = False,
) -> None:
    """Change an agent. Its next session has the change."""
    if (name, description, greeting, default) == (None, None, None, False):
        raise InvalidInputError(
            "There is nothing to change.", "Give --name, --description, --greeting or --default."
        )
    ctx.agent = ctx.agent if which is None else which
    async with ctx.scope() as (scope, agent):
        agent = await agents.change(
            scope, agent, name=name, description=description, greeting=greeting, make_default=default
        )
    ctx.show(agent, f"Changed {agent.name}.")


@command(app)
async def remove(
    ctx: CommandContext,
    which: Annotated[str, typer.Argument(metavar="AGENT")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove an agent, with its conversations, calls, memories and all else that is its own.

    It first shows what goes. The default agent stays, and so does one that answers a line or is at work.
    """
    from knowledge.erasures import agent as erasing  # noqa: PLC0415

    ctx.agent = which
    async with ctx.opened() as (database, account, agent):
        async with database.account(account.id) as scope:
            removal = await erasing.preview(scope, agent, ctx.settings.lost_seconds)
        if not (yes or removal.obstacles):
            counts = "".join(
                f"\n  {kind.replace('_', ' ')}: {count:,}" for kind, count in removal.goes.items()
            )
            question = (
                f"This deletes {agent.name}, with its soul, note and grants.{counts}\nType its name to go on"
            )
            if ask(question).casefold() != agent.name.casefold():
                raise RefusedError(
                    "That was not confirmed, and nothing was deleted.", "Type the name, or say --yes."
                )
        async with database.account(account.id) as scope:
            removal = await erasing.remove(scope, agent, ctx.settings.lost_seconds)
    ctx.show(removal, f"Removed {agent.name}.")


@command(app)
async def apply(
    ctx: CommandContext,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="With an agent.yml, or with folders that have one.")
    ],
    overwrite_soul: Annotated[
        bool, typer.Option("--overwrite-soul", help="Replace a soul that was edited since the last apply.")
    ] = False,
) -> None:
    """Create or update agents from their folders. Roles are code that will run as you: apply only what you trust.

    It applies all or nothing, and runs no role's file. It sets what agent.yml says, resets what it no longer
    says, and leaves alone what it never said. If anything has changed, the roles start afresh.

    A folder without a `.env` keeps the stored one, and an empty file clears it. OPENAI_API_KEY and
    OPENAI_BASE_URL there hold for this agent's models. The installation's own settings cannot be overridden
    there.
    """
    from voice_agent.fleet import agent_tree, folder_sync, folders  # noqa: PLC0415

    found = folders.read_all(folder)
    async with ctx.scope() as (scope, _):
        applied = await folder_sync.apply(scope, ctx.settings, found, overwrite_soul=overwrite_soul)
        ids = {one.id for one in applied.agents}
        trees = await agent_tree.describe(scope, [one for one in applied.agents if one.master_id not in ids])
    for warning in applied.warnings:
        say(printable(f"Warning: {warning}"))
    _show_trees(ctx, trees[0], trees[1:], warnings=applied.warnings)


@command(app)
async def describe(ctx: CommandContext, which: Which = None) -> None:
    """Show an agent and all under it, with their states, commands and events. Without a name, every agent.

    Without a name, the JSON is the default agent's or the first root's, with the rest in `other_roots`.
    """
    from voice_agent.fleet import agent_tree  # noqa: PLC0415

    ctx.agent = ctx.agent if which is None else which
    async with ctx.scope() as (scope, agent):
        trees = await agent_tree.describe(scope, None if ctx.agent is None else [agent])
    trees.sort(key=lambda tree: tree.name != agent.name)
    _show_trees(ctx, trees[0], trees[1:])


@command(app)
async def start(ctx: CommandContext, which: Which = None, discard: Discard = False) -> None:
    """Boot an agent that is idle, stopped or failed."""
    await _move(ctx, which, State.BOOTING, discard)


@command(app)
async def pause(ctx: CommandContext, which: Which = None) -> None:
    """Let an agent finish its calls and runs, take no new ones, and hold its events."""
    await _move(ctx, which, State.PAUSING)


@command(app)
async def resume(ctx: CommandContext, which: Which = None, discard: Discard = False) -> None:
    """Let a paused agent handle its held events in order, and take work again."""
    await _move(ctx, which, State.RESUMING, discard)


@command(app)
async def stop(ctx: CommandContext, which: Which = None) -> None:
    """As pause, and the process of its roles then ends."""
    await _move(ctx, which, State.STOPPING)


@command(app)
async def ledger(ctx: CommandContext, which: Which = None, limit: LimitOption = 50) -> None:
    """List an agent's changes of state and what its roles did, newest first."""
    ctx.agent = ctx.agent if which is None else which
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        entries = await recent(scope, agent.id, limit=limit)
    rows = [
        (
            moment(one.at, account.time_zone),
            one.role or "",
            one.kind,
            ", ".join(f"{k}: {v}" for k, v in sorted(one.facts.items())),
        )
        for one in entries
    ]
    ctx.show(entries, table(("time", "role", "kind", "facts"), rows, "Its ledger is empty."))


async def _move(ctx: CommandContext, which: str | None, to: State, discard: bool = False) -> None:
    from voice_agent.fleet import agent_tree  # noqa: PLC0415

    ctx.agent = ctx.agent if which is None else which
    async with ctx.scope() as (scope, agent):
        moved = await lifecycle.request(scope, agent, to, discard_events=discard)
        [tree] = await agent_tree.describe(scope, [moved])
    ctx.show(tree, f"{tree.name} is {_state(tree)}.")


def _show_trees(ctx: CommandContext, first: "Described", others: "list[Described]", **more: object) -> None:
    """The JSON is one agent's, whatever the number of trees."""
    text = "\n".join(line for tree in (first, *others) for line in _lines(tree))
    ctx.show({**dict(first), "other_roots": others, **more}, text)


def _state(tree: "Described") -> str:
    if tree.state in (State.PAUSING, State.STOPPING):
        return f"{tree.state} (it finishes what it is doing)"
    waits = tree.roles and not tree.hosted and tree.state in (State.BOOTING, State.ACTIVE, State.RESUMING)
    return f"{tree.state} (its roles wait for a runner: `voice-agent dev`)" if waits else tree.state


def _lines(tree: "Described") -> Iterator[str]:
    marks = ", degraded" * tree.degraded + ", commands only" * (not tree.conversational)
    yield f"{tree.name}: {_state(tree)}{marks}"
    yield from (f"  ! {reason}" for reason in (tree.state_reason, *tree.reasons) if reason)
    lists = {
        "roles": [one.name for one in tree.roles if one.active],
        "commands": tree.commands,
        "events": tree.events,
    }
    yield from (f"  {label}: {', '.join(names)}" for label, names in lists.items() if names)
    if tree.held_events:
        yield f"  held events: {tree.held_events}"
    if ungranted := tree.ungranted_commands:
        how = f"voice-agent grant allow {ungranted[0]} --agent {shlex.quote(tree.name)}"
        yield f"  not granted yet: {', '.join(ungranted)} (`{how}`)"
    for below in tree.subordinates:
        yield from (f"    {line}" for line in _lines(below))
