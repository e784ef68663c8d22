"""What a task plan holds, and what a change does to it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel

from policy.errors import InvalidInputError, NotFoundError, RefusedError

MOST_STEPS = 50
MOST_CRITERIA = 20


class Priority(StrEnum):
    URGENT = "urgent"
    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"


class Status(StrEnum):
    """Of a plan, and of a step."""

    PROPOSED = "proposed"
    ACTIVE = "active"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    ARCHIVED = "archived"

    @property
    def is_open(self) -> bool:
        return self not in (Status.COMPLETED, Status.CANCELLED, Status.ARCHIVED)

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class Step(BaseModel, frozen=True):
    """One step of a plan."""

    text: str
    status: Status = Status.ACTIVE
    note: str = ""
    """The latest remark on it, such as what blocks it."""


class Content(BaseModel, frozen=True):
    objective: str
    priority: Priority = Priority.NORMAL
    status: Status = Status.ACTIVE
    criteria: list[str] = []
    steps: list[Step] = []

    @property
    def progress(self) -> str:
        done = sum(step.status is Status.COMPLETED for step in self.steps)
        counted = done + sum(step.status.is_open for step in self.steps)
        return f"{done} of {counted} steps done" if counted else ""

    @property
    def next_step(self) -> tuple[int, Step] | None:
        """The one under way, or else the first that is open; with its number."""
        waiting = [(number, step) for number, step in enumerate(self.steps, 1) if step.status.is_open]
        return min(waiting, key=lambda one: one[1].status is not Status.IN_PROGRESS, default=None)


class Change(BaseModel, frozen=True):
    """What is None stays. With `step`, the text, status and note are that step's; without, the plan's."""

    step: int | None = None
    text: str | None = None
    status: Status | None = None
    note: str | None = None
    move_to: int | None = None
    remove_step: bool = False
    priority: Priority | None = None
    criteria: list[str] | None = None
    add_steps: list[str] = []


class Changed(NamedTuple):
    content: Content
    # For the log. Empty if nothing is different.
    events: list[str]


def within_limits(content: Content) -> Content:
    if not content.objective or not all(step.text for step in content.steps):
        raise InvalidInputError("An objective or a step is empty.", "Say in a few words what is to be done.")
    for what, count, most in (
        ("steps", len(content.steps), MOST_STEPS),
        ("acceptance criteria", len(content.criteria), MOST_CRITERIA),
    ):
        if count > most:
            raise RefusedError(
                f"The plan would have {count} {what}, and the limit is {most}.", "Split it in two."
            )
    return content


def changed(plan: Content, change: Change) -> Changed:
    events: list[str] = []
    steps, objective, status = list(plan.steps), plan.objective, plan.status
    for text in change.add_steps:
        # A model that was interrupted tends to make its call again.
        if not any(step.status.is_open and step.text.casefold() == text.casefold() for step in steps):
            steps.append(Step(text=text))
            events.append(f"Step {len(steps)} was added: {text}")
    if change.step is not None:
        events += _change_step(steps, change.step, change)
        if status in (Status.PROPOSED, Status.ACTIVE) and change.status in (
            Status.IN_PROGRESS,
            Status.COMPLETED,
        ):
            status = Status.IN_PROGRESS
    elif change.remove_step:
        raise InvalidInputError("No step was named to remove.", "Give its number.")
    else:
        objective = objective if change.text is None else change.text
        status = change.status or status
        events += [f"Note: {change.note}"] if change.note else []
    new = Content(
        objective=objective,
        priority=change.priority or plan.priority,
        status=status,
        criteria=plan.criteria if change.criteria is None else change.criteria,
        steps=steps,
    )
    if not status.is_open and sum(s.status.is_open for s in steps) > sum(
        s.status.is_open for s in plan.steps
    ):
        raise RefusedError(f"The plan is {status}, and takes no more work.", "Make it active first.")
    return Changed(within_limits(new), events + _differences(plan, new))


def _change_step(steps: list[Step], number: int, change: Change) -> list[str]:
    for wanted in (number, change.move_to):
        if wanted is not None and not 1 <= wanted <= len(steps):
            remedy = f"Choose from 1 to {len(steps)}." if steps else "Add a step first."
            raise NotFoundError(f"The plan has no step {wanted}.", remedy)
    old = steps.pop(number - 1)
    if change.remove_step:
        return [f"Step {number} ({old.text}) was removed."]
    status = change.status or old.status
    note = old.note if change.note is None else change.note
    new = Step(text=old.text if change.text is None else change.text, status=status, note=note)
    place = change.move_to or number
    steps.insert(place - 1, new)
    named = f"Step {number} ({old.text})"
    return _that_happened(
        (new.text != old.text, f"{named} now reads: {new.text}"),
        (status is not old.status, f"{named} is {status.words}."),
        (note != old.note, f"{named}: {note or 'its note was removed.'}"),
        (place != number, f"{named} is now step {place}."),
    )


def _differences(old: Content, new: Content) -> list[str]:
    left = sum(step.status.is_open for step in new.steps) if new.status is Status.COMPLETED else 0
    unfinished = f", with {left} of its steps still open" if left else ""
    return _that_happened(
        (new.objective != old.objective, f"The objective ({old.objective}) now reads: {new.objective}"),
        (new.priority is not old.priority, f"The priority is {new.priority}."),
        (new.criteria != old.criteria, f"The acceptance criteria are: {listed(new.criteria)}"),
        (new.status is not old.status, f"The plan is {new.status.words}{unfinished}."),
    )


def listed(criteria: Sequence[str]) -> str:
    return "; ".join(criteria) or "none"


def _that_happened(*candidates: tuple[bool, str]) -> list[str]:
    return [event for happened, event in candidates if happened]
