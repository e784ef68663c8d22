from typing import Any

from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, Capability
from voice_agent.tools.tool import Caller, Tool, arguments, built_in


async def _search(caller: Caller, given: dict[str, Any]) -> str:
    return "\n".join(memory.text for memory in await caller.search_memories(given["query"]))


TOOLS = (
    built_in(
        Tool("search_memories", "Search.", arguments({"query": {"type": "string"}}, "query"), _search),
        Capability.KNOWLEDGE,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=True,
    ),
)
