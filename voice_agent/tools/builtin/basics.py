"""The time, and hanging up."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from knowledge.accounts import time_zone_named
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, WITH_THE_OWNER, Capability
from voice_agent.language.clock_words import day, place, time_of_day
from voice_agent.tools.tool import Caller, Tool, arguments, built_in


async def _get_time(caller: Caller, given: Mapping[str, Any]) -> str:
    asked = given.get("time_zone")
    zone = time_zone_named(asked) if asked else caller.account.time_zone
    now = datetime.now(ZoneInfo(zone))
    where = f", {place(zone)}" if asked else ""
    return f"It is {time_of_day(now)} on {day(now)}{where}."


async def _end_conversation(caller: Caller, given: Mapping[str, Any]) -> str:
    caller.end_conversation()
    return "The conversation ends after your next sentence. Say a short goodbye."


_ZONE = {"type": "string", "description": "An IANA zone, only if asked about another place."}

GET_TIME = "get_time"
HANG_UP = Tool(
    "end_conversation",
    "Hang up, when the owner says goodbye or asks to end the conversation.",
    arguments({}),
    _end_conversation,
)
TOOLS = (
    built_in(
        Tool(GET_TIME, "Tell the current date and time.", arguments({"time_zone": _ZONE}), _get_time),
        Capability.GENERAL,
        WITH_THE_OWNER,
        read_only=True,
    ),
    built_in(HANG_UP, Capability.CALL_CONTROL, OWNER_CHANNELS | PHONE_CHANNELS, read_only=False),
)
