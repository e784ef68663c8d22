"""The tools that every agent comes with."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from knowledge.accounts import time_zone_named
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, Capability, Channel
from policy.tools import Risk, ToolFacts
from voice_agent.tools.tool import Caller, Tool, arguments


class BuiltIn(NamedTuple):
    facts: ToolFacts
    tool: Tool


async def _get_time(caller: Caller, given: Mapping[str, Any]) -> str:
    asked = given.get("time_zone")
    zone = time_zone_named(asked) if asked else caller.account.time_zone
    now = datetime.now(ZoneInfo(zone))
    return f"It is {now:%H:%M} on {now:%A} {now.day} {now:%B %Y} in {zone}."


async def _search_memories(caller: Caller, given: Mapping[str, Any]) -> str:
    found = await caller.search_memories(given["query"])
    lines = [f"- {' '.join(memory.text.split())}" for memory in found]
    return "\n".join(["In the owner's own words:", *lines]) if lines else "No memory matches."


async def _end_conversation(caller: Caller, given: Mapping[str, Any]) -> str:
    caller.end_conversation()
    return "The conversation ends after your next sentence. Say a short goodbye."


def _built_in(
    tool: Tool, capability: Capability, channels: frozenset[Channel], *, read_only: bool
) -> BuiltIn:
    facts = ToolFacts(tool.name, tool.name, None, capability, Risk.LOW, read_only, default_channels=channels)
    return BuiltIn(facts, tool)


_ZONE = {"type": "string", "description": "An IANA zone, only if asked about another place."}
_QUERY = {"type": "string", "minLength": 1, "description": "What to look for."}

BUILT_IN = (
    _built_in(
        Tool("get_time", "Tell the current date and time.", arguments({"time_zone": _ZONE}), _get_time),
        Capability.GENERAL,
        OWNER_CHANNELS,
        read_only=True,
    ),
    _built_in(
        Tool(
            "search_memories",
            "Search what the owner asked you to remember.",
            arguments({"query": _QUERY}, "query"),
            _search_memories,
        ),
        Capability.KNOWLEDGE,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=True,
    ),
    _built_in(
        Tool(
            "end_conversation",
            "Hang up, when the owner says goodbye or asks to end the conversation.",
            arguments({}),
            _end_conversation,
        ),
        Capability.CALL_CONTROL,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=False,
    ),
)
