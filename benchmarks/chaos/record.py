"""What was done to the product, what its clients said and heard, and what it stored. Times are time.monotonic."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import NamedTuple
from uuid import UUID

from benchmarks.chaos.outcomes import Kept


class Kind(StrEnum):
    OWNER = "owner"
    CONSENTS = "consents"
    UNASKED = "unasked"
    DECLINES = "declines"
    WITHDRAWS = "withdraws"


class Errand(IntEnum):
    """Each is the turn that asks for it, after those of small talk."""

    MESSAGE = 4
    BOOKING = 5
    TRANSFER = 6


class DroppedError(Exception):
    pass


class Line(NamedTuple):
    role: str
    text: str
    ended_at: float


@dataclass
class Conversation:
    """As its client knows it."""

    number: int
    kind: Kind
    began_at: float
    session_id: UUID | None = None
    greeted_at: float = math.inf
    consented_at: float = math.inf
    withdrew_at: float = math.inf
    ended_at: float = math.inf
    lines: list[Line] = field(default_factory=list)
    # The markers that it asked the tool to write.
    writes: list[str] = field(default_factory=list)
    # Why it did not reach the end of its script.
    dropped: str | None = None
    # Through the gateway. None for a client that is in the room itself.
    way: str | None = None
    # Whether its line was still up long after the agent had gone.
    left_in_silence: bool = False
    errand: Errand | None = None
    # When it said yes to the read-back, and when it was told that the errand is done.
    agreed_at: float = math.inf
    confirmed_at: float = math.inf

    @property
    def caller_id(self):
        return f"+1303555{self.number:04d}"


@dataclass
class Fault:
    at: float
    over_at: float = math.inf
    # The sessions that it may end; `cuts_all` for any that meets it.
    victims: frozenset[UUID] = frozenset()
    cuts_all: bool = False
    # Whether a conversation may be turned away before its greeting.
    refuses: bool = False
    stops_tools: bool = False
    # Whether a caller may be told that the calendar cannot be reached, and whether a mail may come twice.
    stops_bookings: bool = False
    repeats_mail: bool = False
    # Whether a client who gets no answer does well to speak again.
    swallows_speech: bool = False
    # How a run may end, beside succeeding.
    ends_runs_as: frozenset[str] = frozenset()

    def meets(self, conversation):
        return conversation.began_at < self.over_at and conversation.ended_at > self.at

    def may_end(self, conversation):
        early = self.refuses and conversation.greeted_at == math.inf
        return self.meets(conversation) and (
            self.cuts_all or early or conversation.session_id in self.victims
        )


class Task(NamedTuple):
    """A run that was asked for, directly or by a schedule."""

    marker: str
    writes: bool


class StoredSession(NamedTuple):
    end_reason: str | None
    # Each one's role and text.
    turns: list[tuple[str, str]]


@dataclass
class Evidence:
    sessions: dict[UUID, StoredSession] = field(default_factory=dict)
    # Where each marker is now, and where it was at some time: in a spool, or in Postgres's own files.
    places: dict[str, set[str]] = field(default_factory=dict)
    traces: dict[str, set[str]] = field(default_factory=dict)
    # How often the MCP server wrote each marker.
    effects: Counter[str] = field(default_factory=Counter)
    # The statuses of the runs that each marker got.
    runs: dict[str, list[str]] = field(default_factory=dict)
    open_sessions: list[str] = field(default_factory=list)
    held_slots: list[str] = field(default_factory=list)
    # By the caller's number.
    kept: dict[str, Kept] = field(default_factory=lambda: defaultdict(Kept))


@dataclass
class Played:
    """One scene."""

    name: str
    conversations: list[Conversation] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    # Targets that this scene alone has.
    targets: list = field(default_factory=list)
