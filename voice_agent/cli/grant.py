"""Grants, the policy that follows from them, and the log of its decisions."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from knowledge import audit, grants
from policy.channels import Channel
from policy.errors import InvalidInputError
from policy.tools import Grant, Offered, authorise
from voice_agent.cli.command import CommandContext, LimitOption, command, group, one_of
from voice_agent.cli.output import moment, table
from voice_agent.cli.route import described

app = group()
policy_app = group()
audit_app = group()

ToolArgument = Annotated[
    str, typer.Argument(metavar="TOOL", help="A built-in's name, SERVER/TOOL or SERVER/*.")
]
Channels = Annotated[
    list[str] | None, typer.Option("--channel", metavar="C", help=f"Repeatable: {', '.join(Channel)}.")
]


@command(app)
async def allow(
    ctx: CommandContext,
    tool: ToolArgument,
    channel: Channels = None,
    approval: Annotated[
        bool | None,
        typer.Option(
            "--approval/--no-approval", help="Whether each call needs your yes. Else high risk does."
        ),
    ] = None,
) -> None:
    """Allow a tool from the next session on: on the owner's channels, unless others are named."""
    from voice_agent.services import grants as grant_service
    from voice_agent.tools import catalog

    channels = _channels(channel)
    async with ctx.opened() as (database, account, agent):
        async with database.account(account.id) as scope:
            made = await grant_service.allow(scope, agent, tool, channels, approval)
        first = made[0]
        inputs = await catalog.inputs_of(database, account.id, agent.id, first.channel)
    covered = [
        one
        for one in authorise(first.channel, inputs.tools, inputs.grants).values()
        if first.tool in (one.address, f"{one.server}/*")
    ]
    notes = [
        f"{one.address} is still withheld: {one.reason}." for one in covered if not isinstance(one, Offered)
    ]
    if approval is None and (asking := sum(isinstance(one, Offered) and one.approval for one in covered)):
        notes.append(
            f"{asking} of {len(covered)} will ask for your approval, as not known to be safe; --no-approval lifts that."
        )
    if not covered:
        notes.append("No tool of that server is known yet. Test it, then grant it again.")
    ctx.show(_shown(made), "\n".join([_grants(made), *notes]))


@command(app)
async def deny(ctx: CommandContext, tool: ToolArgument, channel: Channels = None) -> None:
    """Deny a tool, or with '*' all, in live sessions too: on every channel, unless some are named."""
    from voice_agent.services import grants as grant_service

    channels = _channels(channel)
    async with ctx.scope() as (scope, agent):
        made = await grant_service.deny(scope, agent, tool, channels)
    ctx.show(_shown(made), _grants(made))


@command(app)
async def remove(ctx: CommandContext, tool: ToolArgument, channel: Channels = None) -> None:
    """Remove a tool's grants, which leaves it as it is for a new agent."""
    from voice_agent.services import grants as grant_service

    channels = _channels(channel)
    async with ctx.scope() as (scope, agent):
        removed = await grant_service.remove(scope, agent, tool, channels)
    ctx.show(_shown(removed), f"Removed:\n{_grants(removed)}")


@command(app, "list")
async def list_grants(ctx: CommandContext) -> None:
    """List the agent's grants."""
    async with ctx.scope() as (scope, agent):
        found = await grants.of_agent(scope, agent.id)
    ctx.show(
        _shown(found),
        _grants(found) or "No grants: the agent has the default tools. See `voice-agent policy show`.",
    )


@command(policy_app)
async def show(
    ctx: CommandContext,
    channel: Annotated[str, typer.Option(metavar="C", help=", ".join(Channel))] = "owner_voice",
) -> None:
    """Show what is offered and what is withheld on a channel, and why."""
    from voice_agent.tools.catalog import policy_of

    wanted = one_of(Channel, channel, "channel")
    async with ctx.opened() as (database, _, agent):
        policy = await policy_of(database, agent, wanted)
    rows = [
        ("asks first" if tool.approval else "offered", tool.address, tool.reason) for tool in policy.tools
    ]
    rows += [("withheld", tool.address, tool.reason) for tool in policy.withheld]
    rows += [("route", action, described(routed)) for action, routed in policy.routes.items()]
    ctx.show(policy, table((wanted, "tool", "reason"), rows))


@command(audit_app, "list")
async def list_decisions(
    ctx: CommandContext,
    session: Annotated[str | None, typer.Option(metavar="ID", help="An id, its start, or `latest`.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="change, grant, server, route, join, policy, gate or approval.")
    ] = None,
    channel: Annotated[str | None, typer.Option(metavar="C")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="As in a grant.")] = None,
    decision: Annotated[str | None, typer.Option(help="Such as allowed, refused or held.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="ISO", help="A date or time, in the account's zone.")
    ] = None,
    who: Annotated[
        str | None, typer.Option("--who", "--member", metavar="NAME", help="Only what this member did.")
    ] = None,
    limit: LimitOption = 50,
) -> None:
    """List who changed what and the account's other decisions, newest first; with --agent, that agent's.

    The log holds no speech and no arguments, and the product's database role cannot change it.
    """
    from knowledge.journal import transcripts

    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await audit.recent(
            scope,
            agent_id=agent.id if ctx.agent else None,
            session_id=(await transcripts.find(scope, session)).session_id if session else None,
            kind=one_of(audit.Kind, kind, "kind of decision") if kind else None,
            channel=one_of(Channel, channel, "channel") if channel else None,
            tool=tool,
            decision=decision and decision.lower(),
            since=_moment(since, account.time_zone) if since else None,
            who=who,
            limit=limit,
        )
    rows = [
        (
            moment(one.at, account.time_zone),
            one.who or "",
            str(one.session_id or "")[:8],
            one.kind,
            one.channel or "",
            one.tool or "",
            one.decision,
            one.reason,
        )
        for one in found
    ]
    headings = ("time", "who", "session", "kind", "channel", "tool", "decision", "reason")
    ctx.show(found, table(headings, rows, "No decision matches."))


def _moment(given: str, time_zone: str) -> datetime:
    try:
        at = datetime.fromisoformat(given.strip())
    except ValueError:
        raise InvalidInputError(
            f"{given!r} is not a date or time.", "Write it like 2026-03-01T09:30."
        ) from None
    return at if at.tzinfo else at.replace(tzinfo=ZoneInfo(time_zone))


def _channels(given: list[str] | None) -> list[Channel]:
    return [one_of(Channel, name, "channel") for names in given or () for name in names.split(",")]


def _shown(grants: list[Grant]) -> list[dict[str, object]]:
    return [
        {"tool": g.tool, "channel": g.channel, "effect": g.effect, "approval": g.approval} for g in grants
    ]


def _grants(grants: list[Grant]) -> str:
    approval = {None: "by risk", True: "always", False: "never"}
    rows = [
        (g.effect, g.tool, g.channel, approval[g.approval] if g.effect == "allow" else "") for g in grants
    ]
    return table(("grant", "tool", "channel", "approval"), rows)
