"""A tool, and what it may know of the conversation that calls it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from knowledge.accounts import Account
from knowledge.memories import Memory
from policy.errors import VoiceAgentError


class ToolFailedError(VoiceAgentError):
    """The tool answered, and says that it failed."""


class OutcomeUnknownError(VoiceAgentError):
    """The call was sent and no answer came. It may have had its effect."""


@dataclass(frozen=True)
class Caller:
    """Bound when the session joins. No argument of a model's names an account, an agent or a channel."""

    account: Account
    search_memories: Callable[[str], Awaitable[Sequence[Memory]]]
    end_conversation: Callable[[], None]


@dataclass(frozen=True)
class Tool:
    """`run` raises a VoiceAgentError for a failure that the model should be told about."""

    name: str
    description: str
    # The whole schema, which arguments are checked against.
    schema: dict[str, Any]
    run: Callable[[Caller, dict[str, Any]], Awaitable[str]]
    # What has to succeed before `run`, and has no effect of its own. RefusedError denies the call.
    prepare: Callable[[], Awaitable[None]] | None = None
    # Turns the model's arguments into the exact ones, which are then approved and run.
    complete: Callable[[dict[str, Any]], Awaitable[dict[str, Any]]] | None = None
    # In place of the usual deadline.
    seconds: float | None = None
    # It says what there is to say itself, so the model makes no reply to its result.
    speaks: bool = False
    # Its result is someone else's words, and is not copied into the journal.
    private: bool = False


def arguments(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }
