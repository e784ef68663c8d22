"""The owner's changes to what an agent may use."""

import difflib
from collections.abc import Sequence

from knowledge import grants
from knowledge.agents import Agent
from knowledge.database import Scope
from policy.channels import OWNER_CHANNELS, Channel, ceiling
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.tools import EVERY_TOOL, Effect, Grant, Policy, ToolSpec, resolve
from voice_agent.tools.builtin import BUILT_IN


async def policy_of(scope: Scope, agent: Agent, channel: Channel) -> Policy:
    """What a session that joined now would get."""
    return resolve(channel, [tool.spec for tool in BUILT_IN], await grants.of_agent(scope, agent.id))


async def allow(scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel] = ()) -> list[Grant]:
    """On the owner's channels, unless others are named."""
    if tool == EVERY_TOOL:
        raise InvalidInputError("Every tool can be denied at once, but not allowed.", "Name the tool.")
    spec = _spec(tool)
    for channel in channels:
        if spec.capability not in ceiling(channel):
            raise RefusedError(
                f"No grant can give {channel} a tool like {spec.name}.", "Leave that channel out."
            )
    return await _put(scope, agent, spec.name, channels or sorted(OWNER_CHANNELS), Effect.ALLOW)


async def deny(scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel] = ()) -> list[Grant]:
    """On every channel, unless some are named."""
    name = tool if tool == EVERY_TOOL else _spec(tool).name
    return await _put(scope, agent, name, channels or list(Channel), Effect.DENY)


async def remove(scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel] = ()) -> list[Grant]:
    """The tool is then as it is for a new agent."""
    if removed := await grants.remove(scope, agent.id, tool, channels or list(Channel)):
        return removed
    raise NotFoundError(f"{agent.name} has no such grant for {tool}.", "`voice-agent grant list` shows them.")


async def _put(
    scope: Scope, agent: Agent, tool: str, channels: Sequence[Channel], effect: Effect
) -> list[Grant]:
    made = [Grant(tool=tool, channel=channel, effect=effect) for channel in dict.fromkeys(channels)]
    await grants.put(scope, agent.id, made)
    return made


def _spec(name: str) -> ToolSpec:
    specs = {tool.spec.name: tool.spec for tool in BUILT_IN}
    if name in specs:
        return specs[name]
    close = difflib.get_close_matches(name.lower(), specs, n=1)
    raise NotFoundError(
        f"There is no tool {name!r}.",
        f"Did you mean {close[0]}?" if close else "`voice-agent policy show` lists the tools.",
    )
