"""An agent's task plans, each with a log of what happened to it."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import conflicts
from knowledge.authors import OWNER, Author, Source
from knowledge.database import Scope
from knowledge.text import bounded
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.excerpts import shortened
from policy.plans import Change, Content, Priority, Status, Step, changed, listed, within_limits

LINE_CHARACTERS = 500
MOST_OPEN = 200
MOST_IN_BRIEF = 5


class Outline(Content, frozen=True):
    id: UUID
    agent_id: UUID
    number: int
    created_at: datetime
    updated_at: datetime
    # How many plans the query found, before its limit.
    matching: int = Field(default=1, exclude=True)

    @property
    def line(self) -> str:
        priority = "" if self.priority is Priority.NORMAL else f"{self.priority} priority"
        facts = ", ".join(filter(None, (priority, self.status.words, self.progress)))
        line = f"Plan {self.number}: {shortened(self.objective, 80)} ({facts})"
        if self.status.is_open and self.next_step:
            number, step = self.next_step
            standing = "next" if step.status is Status.ACTIVE else step.status.words
            line += f"; step {number} is {standing}: {shortened(step.text, 60)}"
        return line


class Event(BaseModel, frozen=True):
    """One entry of a plan's log."""

    at: datetime
    source: Source
    session_id: UUID | None
    text: str


class Plan(Outline, frozen=True):
    """A plan, as `plan show` prints it."""

    events: list[Event]
    """Each change, with its time and whether the owner or the agent made it. A list of plans leaves this out."""

    @property
    def described(self) -> str:
        """All but its log."""
        lines = [
            f"Plan {self.number}: {self.objective}",
            f"Status: {self.status.words}. Priority: {self.priority}.",
        ]
        lines += [f"Done when: {listed(self.criteria)}"] if self.criteria else []
        for number, step in enumerate(self.steps, 1):
            lines.append(
                f"{number}. [{step.status.words}] {step.text}" + (f" ({step.note})" if step.note else "")
            )
        return "\n".join(lines)


async def add(
    scope: Scope,
    agent_id: UUID,
    objective: str,
    *,
    steps: Sequence[str] = (),
    criteria: Sequence[str] = (),
    priority: Priority = Priority.NORMAL,
    status: Status = Status.ACTIVE,
    author: Author = OWNER,
) -> Plan:
    content = Content(
        objective=_line(objective, "objective"),
        priority=priority,
        status=status,
        criteria=_lines(criteria, "criterion"),
        steps=[Step(text=text) for text in _lines(steps, "step")],
    )
    await scope.run("plans.lock", agent_id)
    await _check_room(scope, agent_id, within_limits(content))
    [(plan_id, number)] = await scope.records("plans.add", agent_id, *_columns(content))
    await scope.run("plans.log", plan_id, *author, ["The plan was made."])
    return await find(scope, agent_id, number)


async def change(
    scope: Scope,
    agent_id: UUID,
    number: int,
    wanted: Change,
    author: Author = OWNER,
    *,
    seen: datetime | None = None,
) -> Plan:
    """All of the change or none of it; none, if the plan's `updated_at` is no longer the one `seen`."""
    tidy = {
        "text": wanted.text and _line(wanted.text, "objective" if wanted.step is None else "step"),
        "note": wanted.note and _line(wanted.note, "note"),
        "criteria": wanted.criteria and _lines(wanted.criteria, "criterion"),
        "add_steps": _lines(wanted.add_steps, "step"),
    }
    await scope.run("plans.lock", agent_id)
    plan = await find(scope, agent_id, number)
    conflicts.check("plan", plan.updated_at, seen)
    content, events = changed(plan, wanted.model_copy(update=tidy))
    if not events:
        # A model may only be repeating its call, but the owner has typed a step that would vanish.
        if tidy["add_steps"] and author.source is Source.OWNER:
            raise InvalidInputError("The plan has that step already, and it is open.", "Word it differently.")
        return plan
    await _check_room(scope, agent_id, content, plan.id)
    await scope.run("plans.change", plan.id, *_columns(content))
    await scope.run("plans.log", plan.id, *author, events)
    return await find(scope, agent_id, number)


async def remove(scope: Scope, agent_id: UUID, number: int) -> Plan:
    await scope.run("plans.lock", agent_id)
    plan = await find(scope, agent_id, number)
    await scope.run("plans.remove", plan.id)
    return plan


async def find(scope: Scope, agent_id: UUID, number: int) -> Plan:
    if plan := await scope.first(Plan, "plans.whole", agent_id, number):
        return plan
    raise NotFoundError(f"This agent has no plan {number}.", "`voice-agent plan list --all` shows them.")


async def every(scope: Scope, agent_id: UUID) -> list[Plan]:
    return await scope.all(Plan, "plans.whole", agent_id, None)


async def outlines(
    scope: Scope,
    agent_id: UUID,
    *,
    is_open: bool | None = True,
    status: Status | None = None,
    limit: int | None = MOST_OPEN,
) -> list[Outline]:
    """Open plans by urgency and then age, before closed ones by their last change."""
    return await scope.all(Outline, "plans.outlines", agent_id, is_open, status, limit)


def as_lines(found: Sequence[Outline]) -> list[str]:
    more = found[0].matching - len(found) if found else 0
    return [plan.line for plan in found] + ([f"And {more} more."] if more else [])


async def in_brief(scope: Scope, agent_id: UUID) -> list[str]:
    """For the prompt: a line for each of the most urgent open plans, and one that counts the rest."""
    return as_lines(await outlines(scope, agent_id, limit=MOST_IN_BRIEF))


async def _check_room(scope: Scope, agent_id: UUID, content: Content, own_id: UUID | None = None) -> None:
    if not content.status.is_open:
        return
    others = [plan for plan in await outlines(scope, agent_id) if plan.id != own_id]
    for other in others:
        if other.objective.casefold() == content.objective.casefold():
            raise RefusedError(f"Plan {other.number} is open and has that objective.", "Change that one.")
    if len(others) >= MOST_OPEN:
        raise RefusedError(f"This agent has {MOST_OPEN} open plans, which is the limit.", "Close one first.")


def _columns(content: Content) -> tuple[object, ...]:
    return content.objective, content.priority, content.status, content.criteria, content.steps


def _line(text: str, what: str) -> str:
    return bounded(" ".join(text.split()), what, LINE_CHARACTERS)


def _lines(texts: Sequence[str], what: str) -> list[str]:
    return [_line(text, what) for text in texts if text.strip()]
