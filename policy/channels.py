"""Where a conversation happens, and the ceiling of each place: what no grant can lift."""

from enum import StrEnum


class Channel(StrEnum):
    """Where a session takes place, and so who is listening."""

    OWNER_VOICE = "owner_voice"
    """The owner in a room, whether speaking or typing."""
    OWNER_TEXT = "owner_text"
    """The owner in a chat."""
    OWNER_PHONE = "owner_phone"
    """The owner, who has rung from a number of theirs and keyed in their PIN. Nothing sensitive is told."""
    PHONE = "phone"
    """Anyone on a phone call."""
    PHONE_VERIFIED = "phone_verified"
    """A contact who has keyed in their PIN on this call."""
    SCHEDULED = "scheduled"
    """A manual or scheduled run, with nobody present."""
    SUBAGENT = "subagent"
    """A run that another agent delegated."""
    REFLECTION = "reflection"
    """The agent alone, revising its soul."""


class Audience(StrEnum):
    """Who may be told a piece of knowledge."""

    OWNER = "owner"
    VERIFIED = "verified"
    ANYONE = "anyone"


class Capability(StrEnum):
    """The kind of thing that a tool does. Ceilings are stated in these."""

    GENERAL = "general"
    KNOWLEDGE = "knowledge"
    CALL_CONTROL = "call_control"
    MESSAGES = "messages"
    HISTORY = "history"
    LEARNING = "learning"
    REMEMBERING = "remembering"
    SOUL_READING = "soul_reading"
    SOUL_CHANGES = "soul_changes"
    NOTE = "note"
    PLANS = "plans"
    DIALLING = "dialling"
    SCHEDULING = "scheduling"
    DELEGATION = "delegation"


# Where the owner has signed in. A grant that names no channel holds on these, so the phone is not among them.
OWNER_CHANNELS = frozenset({Channel.OWNER_VOICE, Channel.OWNER_TEXT})
WITH_THE_OWNER = OWNER_CHANNELS | {Channel.OWNER_PHONE}
# Calls with someone else than the owner, and all calls. Each stores its words only with consent.
CALLER_CHANNELS = frozenset({Channel.PHONE, Channel.PHONE_VERIFIED})
PHONE_CHANNELS = CALLER_CHANNELS | {Channel.OWNER_PHONE}
SPOKEN_CHANNELS = PHONE_CHANNELS | {Channel.OWNER_VOICE}

# Tools of these kinds return what strangers said. A run that has used one can only read, and report to the owner.
CALLERS_WORDS = frozenset({Capability.MESSAGES, Capability.HISTORY})

_EVERYTHING = frozenset(Capability)
_ON_THE_PHONE = frozenset({Capability.GENERAL, Capability.KNOWLEDGE, Capability.CALL_CONTROL})
_UNATTENDED = _EVERYTHING - {
    Capability.MESSAGES,
    Capability.HISTORY,
    Capability.LEARNING,
    Capability.REMEMBERING,
    Capability.SOUL_CHANGES,
}
_CEILINGS = {
    Channel.OWNER_VOICE: _EVERYTHING,
    Channel.OWNER_TEXT: _EVERYTHING,
    # Nothing marks what is sensitive in history, the note, plans or another agent's answer.
    Channel.OWNER_PHONE: _ON_THE_PHONE | {Capability.MESSAGES, Capability.REMEMBERING, Capability.SCHEDULING},
    Channel.PHONE: _ON_THE_PHONE,
    Channel.PHONE_VERIFIED: _ON_THE_PHONE,
    Channel.SCHEDULED: (_UNATTENDED | CALLERS_WORDS) - {Capability.SCHEDULING},
    Channel.SUBAGENT: _UNATTENDED,
    Channel.REFLECTION: frozenset({Capability.SOUL_READING, Capability.SOUL_CHANGES}),
}


def ceiling(channel: Channel) -> frozenset[Capability]:
    """The most that a tool on this channel can do."""
    return _CEILINGS[channel]


def audiences(channel: Channel) -> frozenset[Audience]:
    """Whose knowledge may be used on this channel."""
    if channel is Channel.PHONE:
        return frozenset({Audience.ANYONE})
    if channel is Channel.PHONE_VERIFIED:
        return frozenset({Audience.ANYONE, Audience.VERIFIED})
    return frozenset(Audience)


def tells_sensitive(channel: Channel) -> bool:
    """Whether memories that are marked sensitive may be used on this channel."""
    return channel not in PHONE_CHANNELS
