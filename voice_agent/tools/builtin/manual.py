"""Questions about the product itself."""

import asyncio
from collections.abc import Mapping
from typing import Any

from policy.channels import OWNER_CHANNELS, Capability
from voice_agent.runtime import manual
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

_PASSAGES = 3


async def _search(_: Caller, given: Mapping[str, Any]) -> str:
    # The first search reads the files, which must not hold up the audio.
    found = await asyncio.to_thread(manual.search, given["query"], _PASSAGES)
    told = [f"From the page {passage.page}, {passage.heading}:\n{passage.text}" for passage in found]
    return (
        "\n\n".join(told) or f"The docs have none of those words. Their pages: {', '.join(manual.pages())}."
    )


_SEARCH = Tool(
    "search_docs",
    "Look up how to set up or use this assistant, in its manual.",
    arguments({"query": {"type": "string", "description": "In English."}}, "query"),
    _search,
)
TOOLS = (built_in(_SEARCH, Capability.GENERAL, OWNER_CHANNELS, read_only=True),)
