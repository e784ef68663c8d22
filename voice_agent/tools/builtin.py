"""The tools that every agent comes with."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from knowledge.accounts import time_zone_named
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, Capability
from policy.tools import ToolSpec
from voice_agent.tools.tool import Caller, Tool


async def _get_time(caller: Caller, arguments: Mapping[str, Any]) -> str:
    asked = arguments.get("time_zone")
    zone = time_zone_named(asked) if asked else caller.account.time_zone
    now = datetime.now(ZoneInfo(zone))
    return f"It is {now:%H:%M} on {now:%A} {now.day} {now:%B %Y} in {zone}."


async def _search_memories(caller: Caller, arguments: Mapping[str, Any]) -> str:
    found = await caller.search_memories(arguments["query"])
    lines = [f"- {' '.join(memory.text.split())}" for memory in found]
    return "\n".join(["In the owner's own words:", *lines]) if lines else "No memory matches."


async def _end_conversation(caller: Caller, arguments: Mapping[str, Any]) -> str:
    caller.end_conversation()
    return "The conversation ends after your next sentence. Say a short goodbye."


def _object(properties: dict[str, Any], required: tuple[str, ...] = ()) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


_ZONE = {"type": "string", "description": "An IANA zone, only if asked about another place."}
_QUERY = {"type": "string", "minLength": 1, "description": "What to look for."}

BUILT_IN = (
    Tool(
        ToolSpec(
            name="get_time",
            description="Tell the current date and time.",
            parameters=_object({"time_zone": _ZONE}),
            capability=Capability.GENERAL,
            default_channels=OWNER_CHANNELS,
        ),
        _get_time,
    ),
    Tool(
        ToolSpec(
            name="search_memories",
            description="Search what the owner asked you to remember.",
            parameters=_object({"query": _QUERY}, required=("query",)),
            capability=Capability.KNOWLEDGE,
            default_channels=OWNER_CHANNELS | PHONE_CHANNELS,
        ),
        _search_memories,
    ),
    Tool(
        ToolSpec(
            name="end_conversation",
            description="Hang up, when the owner says goodbye or asks to end the conversation.",
            parameters=_object({}),
            capability=Capability.CALL_CONTROL,
            default_channels=OWNER_CHANNELS | PHONE_CHANNELS,
        ),
        _end_conversation,
    ),
)
