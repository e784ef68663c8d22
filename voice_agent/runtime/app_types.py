"""What an App's tools and hooks are given, and what they may raise."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from policy.errors import VoiceAgentError

ChannelName = Literal["owner_voice", "owner_text", "phone", "phone_verified", "scheduled", "subagent"]


class ToolError(VoiceAgentError):
    """A tool's failure, whose text the model is told. The text of any other exception is dropped."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """The session that a tool or a hook serves. It comes from the database, never from the model."""

    session_id: UUID
    account_id: UUID
    agent: str
    channel: str
    # The other party's, on the phone. A caller can send any number, so it proves nothing.
    number: str | None = None
    # The contact whose PIN was accepted on this call.
    verified_contact: str | None = None
    # Whether a scenario of `voice-agent test` plays this session.
    is_test: bool = False


@dataclass(frozen=True, kw_only=True)
class Turn:
    role: Literal["user", "agent"]
    text: str
    interrupted: bool = False


@dataclass(frozen=True, kw_only=True)
class CallEnd:
    reason: str
    # False if it was never given or was withdrawn: whatever was kept of the turns has to be erased.
    consent: bool
