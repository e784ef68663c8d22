"""The owner's changes to what an agent may use."""

import difflib
from collections.abc import Mapping, Sequence
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel

from knowledge import grants, mcp_servers
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import declarations
from knowledge.mcp_servers import Listed, Server
from policy.channels import OWNER_CHANNELS, Capability, Channel, ceiling
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.routes import Pin
from policy.tools import ALWAYS_APPROVED, EVERY_TOOL, Effect, Grant
from voice_agent.tools import app_registry, entrypoint_tools
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.mcp import presets
from voice_agent.tools.mcp.tool_definitions import SEPARATOR


class Target(BaseModel, frozen=True):
    """What a grant is for."""

    pattern: str
    capability: Capability = Capability.GENERAL
    fingerprints: dict[str, str] = {}


class Setting(StrEnum):
    """Every state that the grant for one tool and channel can be in."""

    DEFAULT = "default"
    ALLOW = "allow"
    ALLOW_WITH_APPROVAL = "allow_with_approval"
    ALLOW_WITHOUT_APPROVAL = "allow_without_approval"
    DENY = "deny"


_APPROVALS = {Setting.ALLOW: None, Setting.ALLOW_WITH_APPROVAL: True, Setting.ALLOW_WITHOUT_APPROVAL: False}
_ALLOWANCES = {approval: setting for setting, approval in _APPROVALS.items()}


def setting_of(grant: Grant | None) -> Setting:
    if grant is None:
        return Setting.DEFAULT
    return Setting.DENY if grant.effect is Effect.DENY else _ALLOWANCES[grant.approval]


async def set_to(
    scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel], setting: Setting
) -> None:
    """Whatever it was before."""
    if setting is Setting.DEFAULT:
        await grants.remove(scope, agent.id, await _removable(scope, agent, tool), channels)
    elif setting is Setting.DENY:
        await deny(scope, agent, tool, channels)
    else:
        await allow(scope, agent, tool, channels, _APPROVALS[setting])


async def allow(
    scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel] = (), approval: bool | None = None
) -> list[Grant]:
    """On the owner's channels, unless others are named. It holds for the tools as they are now."""
    if tool == EVERY_TOOL:
        raise InvalidInputError(
            "Every tool can be denied at once, but not allowed.", "Name a tool, or SERVER/*."
        )
    target = await _target(scope, agent, tool)
    if approval is False and target.pattern in ALWAYS_APPROVED:
        raise RefusedError(f"{tool} always needs your yes.", "Allow it with approval (--approval).")
    for channel in channels:
        if target.capability not in ceiling(channel):
            raise RefusedError(f"No grant can give {channel} a tool like {tool}.", "Leave that channel out.")
    made = [
        Grant(target.pattern, channel, Effect.ALLOW, approval, target.fingerprints)
        for channel in dict.fromkeys(channels or sorted(OWNER_CHANNELS))
    ]
    await grants.put(scope, agent.id, made)
    return made


async def deny(scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel] = ()) -> list[Grant]:
    """On every channel, unless some are named."""
    pattern = tool if tool == EVERY_TOOL else (await _target(scope, agent, tool)).pattern
    made = [Grant(pattern, channel, Effect.DENY) for channel in dict.fromkeys(channels or Channel)]
    await grants.put(scope, agent.id, made)
    return made


async def remove(scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel] = ()) -> list[Grant]:
    """The tool is then as it is for a new agent."""
    pattern = await _removable(scope, agent, tool)
    if removed := await grants.remove(scope, agent.id, pattern, channels or list(Channel)):
        return removed
    raise NotFoundError(f"{agent.name} has no such grant for {tool}.", "`voice-agent grant list` shows them.")


async def prefer(scope: Scope, agent: Agent, action: str, server: str | None) -> None:
    """Pin an action to a server, or with None leave it automatic. Neither grants anything."""
    if action not in presets.actions():
        raise NotFoundError(
            f"There is no action {action!r}.", f"Choose from: {', '.join(presets.actions())}."
        )
    pin = None
    if server is not None:
        found = await mcp_servers.find(scope, server)
        able = presets.supporting(action)
        if found.preset is None or found.preset not in able:
            raise InvalidInputError(
                f"{found.name} is not known to do {action}.",
                f"Pin a server of the preset {' or '.join(able)}.",
            )
        pin = Pin(action, found.preset, found.name)
    await grants.pin(scope, agent.id, action, pin)


async def unreviewed(scope: Scope, server: Server) -> list[Listed]:
    """The server's tools that some grant covers, and that are new or have changed since."""
    return list({tool.tool: tool for _, _, tools in await _stale(scope, server) for tool in tools}.values())


async def accept(scope: Scope, server: Server, only: Sequence[str] = ()) -> list[Listed]:
    """Make every agent's grants hold for these tools as they are now; for all, if none is named."""
    accepted: dict[str, Listed] = {}
    for agent_id, grant, stale in await _stale(scope, server):
        if tools := {tool.tool: tool for tool in stale if not only or tool.tool in only}:
            await grants.mark_seen(
                scope, agent_id, grant, {name: tool.fingerprint for name, tool in tools.items()}
            )
            accepted |= tools
    if missing := [name for name in only if name not in accepted]:
        raise NotFoundError(
            f"{missing[0]} is not waiting for a review.", f"See `voice-agent mcp review {server.name}`."
        )
    return list(accepted.values())


async def accept_as_shown(scope: Scope, server: Server, fingerprints: Mapping[str, str]) -> None:
    """The refusal undoes the acceptance, with the rest of the transaction."""
    for tool in await accept(scope, server, list(fingerprints)):
        if tool.fingerprint != fingerprints.get(tool.tool):
            raise RefusedError(f"{tool.tool} has changed again since it was shown.", "Read it once more.")


async def _removable(scope: Scope, agent: Agent, tool: str) -> str:
    """A grant can outlive its tool."""
    held = {grant.tool for grant in await grants.of_agent(scope, agent.id)}
    return tool if tool in (*held, EVERY_TOOL) else (await _target(scope, agent, tool)).pattern


async def _stale(scope: Scope, server: Server) -> list[tuple[UUID, Grant, list[Listed]]]:
    tools = await mcp_servers.tools_of(scope, server)
    return [
        (
            agent_id,
            grant,
            [
                t
                for t in tools
                if grant.tool.partition("/")[2] in ("*", t.tool) and grant.seen.get(t.tool) != t.fingerprint
            ],
        )
        for agent_id, grant in await grants.allowing(scope, server.name)
    ]


async def _target(scope: Scope, agent: Agent, given: str) -> Target:
    """A built-in's or a command's name, `SERVER/TOOL`, `SERVER/*`, or the model's name for a server's tool."""
    built_in = {facts.name: facts for facts in (*(one.facts for one in BUILT_IN), *entrypoint_tools.FACTS)}
    if given in built_in:
        return Target(pattern=given, capability=built_in[given].capability)
    declared = await declarations.of(scope, agent.id)
    commands = [command.name for role in (declared.roles if declared else ()) for command in role.commands]
    name, separator, wanted = given.partition("/" if "/" in given else SEPARATOR)
    # Only now, so that an App which cannot be imported keeps no other tool from being denied.
    if given not in commands and not separator:
        commands += app_registry.active().tools
    if given in commands:
        return Target(pattern=given)
    if not separator:
        servers = [f"{server.name}/*" for server in await mcp_servers.every(scope)]
        raise _no_such_tool(
            given, [*built_in, *commands, *servers], "`voice-agent policy show` lists the tools."
        )
    server = await mcp_servers.find(scope, name)
    tools = await mcp_servers.tools_of(scope, server)
    if wanted == "*":
        return Target(
            pattern=f"{server.name}/*", fingerprints={tool.tool: tool.fingerprint for tool in tools}
        )
    for tool in tools:
        if wanted == tool.tool or given == tool.name:
            return Target(pattern=f"{server.name}/{tool.tool}", fingerprints={tool.tool: tool.fingerprint})
    known = [f"{server.name}/{tool.tool}" for tool in tools]
    listing = "tool show" if server.transport is mcp_servers.Transport.API else "mcp test"
    raise _no_such_tool(given, known, f"`voice-agent {listing} {server.name}` lists its tools.")


def _no_such_tool(given: str, known: list[str], otherwise: str) -> NotFoundError:
    close = difflib.get_close_matches(given.lower(), known, n=1, cutoff=0.75)
    return NotFoundError(f"There is no tool {given!r}.", f"Did you mean {close[0]}?" if close else otherwise)
