"""The owner's documents, for a question that the passages of its turn did not answer."""

from typing import Any

from knowledge.recall.prompt_text import render
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, Capability
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

SEARCH_DOCUMENTS = "search_documents"


async def _search(caller: Caller, given: dict[str, Any]) -> str:
    found = await caller.recall.search_documents(given["query"])
    return render(found, caller.account.time_zone) or "The documents do not say. Say that you do not know."


TOOLS = (
    built_in(
        Tool(
            SEARCH_DOCUMENTS,
            "Search the owner's documents, such as prices and policies, for a fact that you were not given.",
            arguments(
                {"query": {"type": "string", "minLength": 1, "description": "A whole question."}}, "query"
            ),
            _search,
        ),
        Capability.KNOWLEDGE,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=True,
    ),
)
