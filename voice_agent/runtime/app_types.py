"""What an App's tools and hooks are given, and what they may raise."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from policy.errors import VoiceAgentError

ChannelName = Literal[
    "owner_voice", "owner_text", "owner_phone", "phone", "phone_verified", "scheduled", "subagent"
]


class ToolError(VoiceAgentError):
    """A tool's failure, whose text the model is told. The text of any other exception is dropped."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """The session that a tool or a hook serves. It comes from the database, never from the model."""

    session_id: UUID
    account_id: UUID
    agent: str
    """The agent's name."""
    channel: str
    number: str | None = None
    """The other party's number on the phone. A caller can send any number, so it proves nothing."""
    verified_contact: str | None = None
    """The name of the contact whose PIN was accepted on this call."""
    is_test: bool = False
    """Whether a call test plays this session."""


@dataclass(frozen=True, kw_only=True)
class Turn:
    """What one side said."""

    role: Literal["user", "agent"]
    text: str
    interrupted: bool = False


@dataclass(frozen=True, kw_only=True)
class CallEnd:
    """How a call ended."""

    reason: str
    """The session's `end_reason`."""
    consent: bool
    """False if consent was never given or was withdrawn. Erase whatever you kept of the call's turns."""
