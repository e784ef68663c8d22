"""What became of each scenario. This is also the JSON of `voice-agent test`."""

from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, computed_field

from knowledge.sessions import EndReason
from policy.consent import Status as ConsentStatus


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    # It could not be played, and so says nothing about the agent's behaviour.
    ERROR = "error"


class Check(BaseModel, frozen=True):
    """One check of a scenario."""

    place: str
    """Its file and line."""
    expected: str
    passed: bool
    found: str = ""
    """What there was instead. Empty if it passed."""

    def __str__(self) -> str:
        return f"{self.place}: expected {self.expected}, but {self.found}"


def check(place: str, expected: str, passed: bool, found: str) -> Check:
    return Check(place=place, expected=expected, passed=passed, found="" if passed else found)


class Turn(BaseModel, frozen=True):
    role: Literal["user", "agent"]
    text: str


class ToolCall(BaseModel, frozen=True):
    tool: str
    status: str
    reason: str
    # None if they are not stored.
    arguments: str | None


class StepResult(BaseModel, frozen=True):
    """What happened in one step."""

    step: str
    turns: list[Turn] = []
    """A user's turn is what the agent made of the audio."""
    tool_events: list[ToolCall] = []
    latency_ms: int | None = None
    checks: list[Check] = []


class Result(BaseModel, frozen=True):
    """What became of one scenario."""

    file: str
    name: str
    seconds: float = 0
    error: str | None = None
    """Why it could not be played."""
    session_id: UUID | None = None
    end_reason: EndReason | None = None
    consent: ConsentStatus | None = None
    out_of_turns: bool = False
    """Whether the model that played the other party was stopped by its `max_turns`."""
    steps: list[StepResult] = []
    checks: list[Check] = []
    """The checks of the whole conversation."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        return Status.ERROR if self.error else Status.FAILED if self.failures else Status.PASSED

    @property
    def all_checks(self) -> list[Check]:
        return [*(check for step in self.steps for check in step.checks), *self.checks]

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.all_checks if not check.passed]


class Results(BaseModel, frozen=True):
    """What `test` prints."""

    scenarios: list[Result]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[Status, int]:
        return {status: sum(one.status is status for one in self.scenarios) for status in Status}
