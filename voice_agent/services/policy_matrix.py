"""An agent's policy on all channels side by side, with the grants that it follows from."""

import asyncio
from collections.abc import Sequence
from enum import StrEnum

from pydantic import BaseModel, Field

from knowledge import grants, mcp_servers, search_patterns
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.fleet import declarations
from policy.channels import Capability, Channel, ceiling
from policy.resolution import Inputs, resolve
from policy.tools import ALWAYS_APPROVED, EVERY_TOOL, Decision, Offered, Risk, ToolFacts, address
from voice_agent.services.grants import Setting, setting_of
from voice_agent.tools import app_registry, catalog, entrypoint_tools
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.mcp import presets

_SUMMARY_CHARACTERS = 400


class Outcome(StrEnum):
    OFFERED = "offered"
    NEEDS_APPROVAL = "needs_approval"
    WITHHELD = "withheld"
    NEVER = "never"


class Cell(BaseModel, frozen=True):
    channel: Channel
    outcome: Outcome
    reason: str
    setting: Setting = Field(description="The grant for exactly this row and channel.")
    offered: int = Field(description="How many of the row's tools a session gets.")


class Row(BaseModel, frozen=True):
    tool: str = Field(description="As a grant names it: a tool, `SERVER/TOOL`, `SERVER/*` or `*`.")
    server: str | None = None
    description: str = ""
    risk: Risk | None = None
    tools: int | None = Field(None, description="How many it stands for, if it ends in `*`.")
    settings: list[Setting] = Field(description="What it can be set to.")
    cells: list[Cell]

    def mentions(self, search: str) -> bool:
        return search_patterns.matches(f"{self.tool} {self.description}", search)

    @property
    def place(self) -> str:
        """Sorts every tool first, then the agent's own, then each server ahead of its tools."""
        return f"{self.server or ''} {int(self.tools is None)}{self.tool}"


class Destination(BaseModel, frozen=True):
    channel: Channel
    server: str | None
    tool: str | None = Field(description="None if the action goes nowhere.")
    reason: str


class Route(BaseModel, frozen=True):
    action: str
    pinned_to: str | None
    servers: list[str] = Field(description="The account's that it can be pinned to.")
    presets: list[str] = Field(description="Those that can do it.")
    destinations: list[Destination]


async def rows(database: Database, agent: Agent) -> list[Row]:
    inputs = await _inputs(database, agent)
    async with database.account(agent.account_id) as scope:
        servers = [server.name for server in await mcp_servers.every(scope)]
        summaries = await mcp_servers.summaries(scope, _SUMMARY_CHARACTERS)
        declared = await declarations.of(scope, agent.id)
    commands = [command for role in (declared.roles if declared else ()) for command in role.commands]
    summaries |= {name: tool.description for name, tool in app_registry.active().tools.items()}
    summaries |= {command.name: command.description for command in commands}
    summaries |= {one.tool.name: one.tool.description for one in BUILT_IN} | entrypoint_tools.SUMMARIES
    # There may be thousands of tools.
    return await asyncio.to_thread(lambda: _Grid(inputs).rows(servers, summaries))


async def routes(database: Database, agent: Agent) -> list[Route]:
    inputs = await _inputs(database, agent)
    async with database.account(agent.account_id) as scope:
        servers = await mcp_servers.every(scope)
    routed = inputs._replace(tools=[facts for facts in inputs.tools if facts.route])
    policies = [resolve(channel, routed) for channel in Channel if Capability.GENERAL in ceiling(channel)]
    return [
        Route(
            action=action,
            pinned_to=next((pin.server for pin in inputs.pins if pin.action == action), None),
            servers=[server.name for server in servers if server.preset in presets.supporting(action)],
            presets=presets.supporting(action),
            destinations=[
                Destination(channel=policy.channel, server=to.server, tool=to.tool, reason=to.reason)
                for policy in policies
                if (to := policy.routes.get(action))
            ],
        )
        for action in presets.actions()
    ]


async def _inputs(database: Database, agent: Agent) -> Inputs:
    """With the grants of every channel."""
    inputs = await catalog.inputs_of(database, agent.account_id, agent.id, Channel.OWNER_VOICE)
    async with database.account(agent.account_id) as scope:
        return inputs._replace(grants=await grants.of_agent(scope, agent.id))


class _Grid:
    def __init__(self, inputs: Inputs) -> None:
        self._tools = inputs.tools
        self._grants = {(grant.tool, grant.channel): grant for grant in inputs.grants}
        self._decisions: dict[Channel, dict[str, Decision]] = {}
        for channel in Channel:
            policy = resolve(channel, inputs)
            decided: list[Decision] = [*policy.tools, *policy.withheld]
            self._decisions[channel] = {one.name: one for one in decided}

    def rows(self, servers: Sequence[str], summaries: dict[str, str]) -> list[Row]:
        found = [self._of_many(server) for server in (None, *servers)]
        # A tool that a server names `*` is unusable, and no grant can name it.
        named = [facts for facts in self._tools if facts.tool != EVERY_TOOL]
        found += [self._of_tool(facts, summaries.get(facts.name, "")) for facts in named]
        gone = {tool for tool, _ in self._grants} - {row.tool for row in found}
        return [*found, *map(self._of_gone, gone)]

    def _of_tool(self, facts: ToolFacts, summary: str) -> Row:
        tool, cells = address(facts.server, facts.tool), []
        for channel, decisions in self._decisions.items():
            decision = decisions[facts.name]
            offered = [decision] if isinstance(decision, Offered) else []
            cells.append(self._cell(tool, channel, facts.capability, offered, decision.reason))
        barred = Setting.ALLOW_WITHOUT_APPROVAL if facts.name in ALWAYS_APPROVED else None
        return Row(
            tool=tool,
            server=facts.server,
            description=summary[:_SUMMARY_CHARACTERS],
            risk=facts.risk,
            settings=[setting for setting in Setting if setting is not barred],
            cells=cells,
        )

    def _of_many(self, server: str | None) -> Row:
        tool, cells = address(server, EVERY_TOOL), []
        names = [facts.name for facts in self._tools if server in (None, facts.server)]
        capability = Capability.GENERAL if server else None
        for channel, decisions in self._decisions.items():
            offered = [one for name in names if isinstance(one := decisions[name], Offered)]
            asking = sum(one.approval for one in offered)
            reason = f"{len(offered)} of {len(names)} tools are offered"
            reason += f", {asking} of them with approval" if asking else ""
            if capability and capability not in ceiling(channel):
                reason = f"{channel} never has a server's tools"
            cells.append(self._cell(tool, channel, capability, offered, reason))
        settings = list(Setting) if server else [Setting.DEFAULT, Setting.DENY]
        return Row(tool=tool, server=server, tools=len(names), settings=settings, cells=cells)

    def _of_gone(self, tool: str) -> Row:
        return Row(
            tool=tool,
            server=tool.partition("/")[0] if "/" in tool else None,
            description="It no longer exists, and still has a grant.",
            settings=[Setting.DEFAULT],
            cells=[self._cell(tool, channel, None, [], "it no longer exists") for channel in Channel],
        )

    def _cell(
        self, tool: str, channel: Channel, capability: Capability | None, offered: list[Offered], reason: str
    ) -> Cell:
        if offered:
            outcome = Outcome.NEEDS_APPROVAL if all(one.approval for one in offered) else Outcome.OFFERED
        else:
            outcome = Outcome.NEVER if capability and capability not in ceiling(channel) else Outcome.WITHHELD
        setting = setting_of(self._grants.get((tool, channel)))
        return Cell(channel=channel, outcome=outcome, reason=reason, setting=setting, offered=len(offered))
