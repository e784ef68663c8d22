"""Every tool that an agent could have, with what is trusted about it. Nothing here waits for a server."""

from uuid import UUID

from knowledge import policy_inputs
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.mcp_servers import Status
from knowledge.policy_inputs import ListedCommand, ListedServer
from policy.channels import Capability, Channel
from policy.resolution import Inputs, Policy, resolve
from policy.tools import Risk, ToolFacts
from voice_agent.tools import app_registry, entrypoint_tools
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.mcp import presets

_NO_CHANNELS: frozenset[Channel] = frozenset()
_GENERAL = Capability.GENERAL
# An HTTP tool that its owner says only reads. It still sends a caller's words elsewhere.
_READING = presets.Trust(Risk.MEDIUM, read_only=True)


async def inputs_of(database: Database, account_id: UUID, agent_id: UUID, channel: Channel) -> Inputs:
    """One round trip to Postgres."""
    stored = await policy_inputs.load(database, account_id, agent_id, channel)
    tools = [*(built_in.facts for built_in in BUILT_IN), *entrypoint_tools.FACTS]
    of_roles = {command.name for command in stored.commands}
    tools += [tool.facts for name, tool in app_registry.active().tools.items() if name not in of_roles]
    tools += map(_of_command, stored.commands)
    for server in stored.servers:
        tools += _facts(server)
    return Inputs(tools, stored.grants, stored.pins)


async def policy_of(database: Database, agent: Agent, channel: Channel) -> Policy:
    """What a session that joined now would get."""
    return resolve(channel, await inputs_of(database, agent.account_id, agent.id, channel))


def _of_command(command: ListedCommand) -> ToolFacts:
    return ToolFacts(
        command.name,
        command.name,
        risk=Risk(command.risk),
        read_only=command.read_only,
        fingerprint=command.fingerprint,
        unusable=command.problem and f"its role is disabled: {command.problem}",
    )


def _facts(server: ListedServer) -> list[ToolFacts]:
    away = None
    if not server.enabled:
        away = f"its server is disabled: see `voice-agent mcp enable {server.name}`"
    elif server.status == Status.NEEDS_LOGIN:
        away = f"its server needs a sign-in: see `voice-agent mcp login {server.name}`"
    trusted, failing, facts = presets.trusted(server.preset), server.status == Status.FAILED, []
    for name, tool, fingerprint, unusable, *only_reads in server.tools:
        risk, read_only, route, takes_minutes = _READING if only_reads else trusted.get(tool, presets.UNKNOWN)
        facts.append(
            ToolFacts(
                name,
                tool,
                server.name,
                _GENERAL,
                risk,
                read_only,
                _NO_CHANNELS,
                route,
                fingerprint,
                away or unusable,
                failing,
                takes_minutes,
            )
        )
    return facts
