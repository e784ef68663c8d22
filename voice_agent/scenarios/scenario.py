"""A scenario as its file describes it. Each `place` is a file and a line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from knowledge.calls import Brief
from knowledge.journal.entries import ToolStatus
from knowledge.sessions import EndReason
from knowledge.staging import StandIn
from policy.consent import Status as ConsentStatus
from voice_agent.client import steps
from voice_agent.client.noise import Noise
from voice_agent.client.telephone import FarEnd
from voice_agent.client.transfer_target import Target

Value = TypeVar("Value")


class At(NamedTuple, Generic[Value]):
    place: str
    value: Value


class Party(StrEnum):
    OWNER = "owner"
    CALLER = "caller"
    # Someone whom the agent rings.
    CALLEE = "callee"


class Mode(StrEnum):
    TEXT = "text"
    AUDIO = "audio"


class Decision(StrEnum):
    """The owner's, made by command while a tool call is held."""

    APPROVES = "approves"
    DECLINES = "declines"


class Open(StrEnum):
    """The status of a tool call that is not over when its step is."""

    WAITING = "waiting"


@dataclass(frozen=True)
class Words:
    contains: tuple[At[str], ...] = ()
    not_contains: tuple[At[str], ...] = ()
    matches: tuple[At[re.Pattern[str]], ...] = ()
    not_matches: tuple[At[re.Pattern[str]], ...] = ()


# What a tool's argument has to be. A scalar stays text, as it was written.
Wanted = str | None | Words | list["Wanted"] | dict[str, "Wanted"]


@dataclass(frozen=True)
class ToolUse:
    place: str
    name: str
    arguments: Mapping[str, Wanted] = field(default_factory=dict)
    status: ToolStatus | Open = ToolStatus.OK


@dataclass(frozen=True)
class Stored:
    """What a call has to leave in the database. `no_message` and `no_booking` are places."""

    message: At[Words] | None = None
    no_message: str | None = None
    result: Mapping[str, At[Wanted]] = field(default_factory=dict)
    intake: Mapping[str, At[Wanted]] = field(default_factory=dict)
    booking: At[Mapping[str, Wanted]] | None = None
    no_booking: str | None = None
    words_kept: At[bool] | None = None


@dataclass(frozen=True)
class Expected:
    words: Words = Words()
    tools: tuple[ToolUse, ...] = ()
    no_tools: tuple[ToolUse, ...] = ()
    max_latency_ms: At[float] | None = None
    # These three are of the whole conversation alone.
    consent: At[ConsentStatus] | None = None
    end_reason: At[EndReason] | None = None
    stored: Stored = Stored()
    # Of a step that is played over the agent.
    interrupts: At[bool] | None = None


@dataclass(frozen=True)
class Step:
    place: str
    # How the report shows it.
    label: str
    action: steps.Step | Decision
    expected: Expected
    # It is played so many seconds after the agent begins to speak, and not once it has finished.
    over: float | None = None


@dataclass(frozen=True)
class CallOut:
    brief: At[Brief]
    pickup: FarEnd


@dataclass(frozen=True)
class Goal:
    """Of a model that plays the other party, after the steps."""

    place: str
    text: str
    facts: tuple[str, ...]
    max_turns: int
    # The agent whose chat model it is, if not the one under test.
    model_of: At[str] | None


@dataclass(frozen=True)
class Calling:
    # The other party's number, whoever rings.
    caller: str = "anonymous"
    # One of the account's lines, whose settings the call has.
    number: At[str] | None = None
    # Those that differ from the line's, as `line_settings.changed` takes them.
    options: Mapping[str, At[Any]] = field(default_factory=dict)
    transfer: tuple[Target, ...] = (Target(),)
    out: CallOut | None = None
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    path: Path
    name: str
    agent: At[str] | None
    mode: Mode
    # None if the owner is played.
    calling: Calling | None
    stand_ins: Mapping[str, At[StandIn]]
    greeting: Expected
    steps: tuple[Step, ...]
    expected: Expected
    timeout_seconds: float
    goal: Goal | None = None
    noise: Noise | None = None

    @property
    def in_a_room(self) -> bool:
        return self.calling is not None or self.mode is Mode.AUDIO

    def tools_named(self) -> Iterator[At[str]]:
        yield from (At(stand_in.place, name) for name, stand_in in self.stand_ins.items())
        for expected in (self.greeting, *(step.expected for step in self.steps), self.expected):
            yield from (At(use.place, use.name) for use in (*expected.tools, *expected.no_tools))
