"""What happened when a scenario was played."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from knowledge.bookings import Booking
from knowledge.journal.transcripts import Conversation
from knowledge.sessions import EndReason
from voice_agent.client.room_client import Said


@dataclass
class Exchange:
    """A step and all that followed it. The words are those that the client got, so they need no consent."""

    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    said: list[Said] = field(default_factory=list)
    # None if the agent said nothing.
    latency_ms: int | None = None
    # Why the step could not be done, if so.
    obstacle: str | None = None
    # What this side said or pressed, if that is known.
    did: str = ""


@dataclass(frozen=True)
class Played:
    # The greeting, and then one for each step that was reached and each turn of a model's.
    exchanges: list[Exchange]
    hung_up_at: datetime
    stored: Conversation
    end_reason: EndReason | None
    bookings: Sequence[Booking] = ()
    out_of_turns: bool = False
