"""A tool, and what it may know of the conversation that calls it."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol
from uuid import UUID

from knowledge.accounts import Account
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.recall.search import Found
from policy.channels import Capability, Channel
from policy.errors import VoiceAgentError
from policy.mentions import Finder
from policy.tools import Risk, ToolFacts
from voice_agent.runtime.settings import Settings


class ToolFailedError(VoiceAgentError):
    """The tool answered, and says that it failed."""


class CallerDeclinedError(ToolFailedError):
    """The tool did nothing, by the caller's own choice. The owner is told of no failure."""


class OutcomeUnknownError(VoiceAgentError):
    """The call was sent and no answer came. It may have had its effect."""


class Searching(Protocol):
    async def search(self, text: str, *, turns: bool) -> Sequence[Found]: ...

    async def search_documents(self, text: str) -> Sequence[Found]: ...

    def start_afresh(self) -> None:
        """What has been recalled so far may no longer hold."""


@dataclass(frozen=True)
class Caller:
    """Bound when the session joins. No argument of a model's names an account, an agent or a channel."""

    database: Database
    settings: Settings
    account: Account
    agent: Agent
    channel: Channel
    session_id: UUID
    recall: Searching
    end_conversation: Callable[[], None]
    # By its name in `call_facts`. Empty if the session has none.
    fact: Callable[[str], str] = field(default=lambda name: "")
    # A tool calls this with the ids of the calls, other sessions and bookings that its result tells of, before it
    # returns. What the conversation makes of them is then erased with them.
    note_read: Callable[[Iterable[UUID | None]], None] = field(default=lambda sources: None)
    # The rest of the conversation is then stored without that person's name and number.
    note_erased: Callable[[Finder], None] = field(default=lambda person: None)

    def scope(self) -> AbstractAsyncContextManager[Scope]:
        return self.database.account(self.account.id)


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
    complete: Callable[[Caller, dict[str, Any]], Awaitable[dict[str, Any]]] | None = None
    # Whether these exact arguments need the owner's yes even where the grant asks for none.
    needs_approval: Callable[[dict[str, Any]], bool] = lambda exact: False
    # In place of the usual deadline.
    seconds: float | None = None
    # It says what there is to say itself, so the model makes no reply to its result.
    speaks: bool = False
    # Its result is someone else's words, and is not copied into the journal.
    private: bool = False
    # Nor are its arguments, even when it is refused: they repeat other conversations.
    unrecorded: bool = False
    # A call test replaces it even if it is said to only read.
    always_replaced: bool = False


class BuiltIn(NamedTuple):
    facts: ToolFacts
    tool: Tool


def built_in(
    tool: Tool,
    capability: Capability,
    by_default_on: frozenset[Channel] = frozenset(),
    *,
    read_only: bool,
    risk: Risk = Risk.LOW,
) -> BuiltIn:
    return BuiltIn(ToolFacts(tool.name, tool.name, None, capability, risk, read_only, by_default_on), tool)


def arguments(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }
