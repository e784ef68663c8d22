"""Grants, the policy that follows from them, and the log of its decisions."""

from typing import TYPE_CHECKING, Annotated

import typer

from policy.channels import Channel
from voice_agent.cli.command import Call, LimitOption, command, group, one_of
from voice_agent.cli.output import moment, table

if TYPE_CHECKING:
    from policy.tools import Grant

app = group("What an agent may use, on which channel.")
policy_app = group("The tools that a session would get.")
audit_app = group("The log of grants, joins and gate decisions.")

ToolArgument = Annotated[str, typer.Argument(metavar="TOOL", help="A name from `policy show`.")]
Channels = Annotated[
    list[str] | None, typer.Option("--channel", metavar="C", help=f"Repeatable: {', '.join(Channel)}.")
]


@command(app)
async def allow(call: Call, tool: ToolArgument, channel: Channels = None) -> None:
    """Allow a tool from the next session on: on the owner's channels, unless others are named."""
    from voice_agent.tools import granting

    channels = _channels(channel)
    async with call.scope() as (scope, agent):
        made = await granting.allow(scope, agent, tool, channels)
    call.show(made, _grants(made))


@command(app)
async def deny(call: Call, tool: ToolArgument, channel: Channels = None) -> None:
    """Deny a tool, or with '*' all, in live sessions too: on every channel, unless some are named."""
    from voice_agent.tools import granting

    channels = _channels(channel)
    async with call.scope() as (scope, agent):
        made = await granting.deny(scope, agent, tool, channels)
    call.show(made, _grants(made))


@command(app)
async def remove(call: Call, tool: ToolArgument, channel: Channels = None) -> None:
    """Remove a tool's grants, which leaves it as it is for a new agent."""
    from voice_agent.tools import granting

    channels = _channels(channel)
    async with call.scope() as (scope, agent):
        removed = await granting.remove(scope, agent, tool, channels)
    call.show(removed, f"Removed:\n{_grants(removed)}")


@command(app, "list")
async def list_grants(call: Call) -> None:
    """List the agent's grants."""
    from knowledge import grants

    async with call.scope() as (scope, agent):
        found = await grants.of_agent(scope, agent.id)
    call.show(
        found, _grants(found) or "No grants: the agent has the default tools. See `voice-agent policy show`."
    )


@command(policy_app)
async def show(
    call: Call, channel: Annotated[str, typer.Option(metavar="C", help=", ".join(Channel))] = "owner_voice"
) -> None:
    """Show what is offered and what is withheld on a channel, and why."""
    from voice_agent.tools.granting import policy_of

    wanted = one_of(Channel, channel, "channel")
    async with call.scope() as (scope, agent):
        policy = await policy_of(scope, agent, wanted)
    rows = [("offered", tool.name, tool.reason) for tool in policy.tools]
    rows += [("withheld", tool.name, tool.reason) for tool in policy.withheld]
    call.show(policy, table((wanted, "tool", "reason"), rows))


@command(audit_app, "list")
async def list_decisions(
    call: Call,
    session: Annotated[str | None, typer.Option(metavar="ID", help="An id, its start, or `latest`.")] = None,
    kind: Annotated[str | None, typer.Option(help="grant, join, policy or gate.")] = None,
    channel: Annotated[str | None, typer.Option(metavar="C")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    limit: LimitOption = 50,
) -> None:
    """List the account's decisions, newest first; with --agent, that agent's."""
    from knowledge import audit
    from knowledge.journal import reading

    async with call.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await audit.recent(
            scope,
            agent_id=agent.id if call.agent else None,
            session_id=(await reading.find(scope, session)).session_id if session else None,
            kind=one_of(audit.Kind, kind, "kind of decision") if kind else None,
            channel=one_of(Channel, channel, "channel") if channel else None,
            tool=tool,
            limit=limit,
        )
    rows = [
        (
            moment(one.at, account.time_zone),
            str(one.session_id or "")[:8],
            one.kind,
            one.channel or "",
            one.tool or "",
            one.decision,
            one.reason,
        )
        for one in found
    ]
    headings = ("time", "session", "kind", "channel", "tool", "decision", "reason")
    call.show(found, table(headings, rows, "No decision matches."))


def _channels(given: list[str] | None) -> list[Channel]:
    return [one_of(Channel, name, "channel") for names in given or () for name in names.split(",")]


def _grants(grants: "list[Grant]") -> str:
    return table(
        ("grant", "tool", "channel"), [(grant.effect, grant.tool, grant.channel) for grant in grants]
    )
