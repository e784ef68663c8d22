"""A tool, and what it may know of the conversation that calls it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from knowledge.accounts import Account
from knowledge.memories import Memory
from policy.tools import ToolSpec


@dataclass(frozen=True)
class Caller:
    """Bound when the session joins. No argument of a model's names an account, an agent or a channel."""

    account: Account
    search_memories: Callable[[str], Awaitable[Sequence[Memory]]]
    end_conversation: Callable[[], None]


@dataclass(frozen=True)
class Tool:
    """`run` raises a VoiceAgentError for a failure that the model should be told about."""

    spec: ToolSpec
    run: Callable[[Caller, Mapping[str, Any]], Awaitable[str]]
