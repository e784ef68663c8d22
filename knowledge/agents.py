"""An account's agents. One is the default."""

from collections.abc import Iterable
from uuid import UUID

import asyncpg
from pydantic import BaseModel

from knowledge import text
from knowledge.database import Scope
from knowledge.model_choices import ModelChoice, Stage, StageChoice
from policy.errors import InvalidInputError, NotFoundError
from policy.lifecycle import State

DESCRIPTION_CHARACTERS = 2000
GREETING_CHARACTERS = 500


class Agent(BaseModel, frozen=True):
    id: UUID
    account_id: UUID
    name: str
    description: str
    # Empty for the standard one.
    greeting: str
    is_default: bool
    models: dict[Stage, StageChoice]
    maxim_categories: list[str]
    state: State = State.ACTIVE
    state_reason: str | None = None
    conversational: bool = True
    # The `id` of its agent.yml, if it has one.
    declared_id: str | None = None
    master_id: UUID | None = None


async def add(scope: Scope, name: str, description: str = "") -> Agent:
    name = text.name(name, "agent")
    description = text.bounded(description, "description", DESCRIPTION_CHARACTERS)
    try:
        return await scope.one(Agent, "agents.add", name, description)
    except asyncpg.UniqueViolationError:
        raise _taken(name) from None


async def every(scope: Scope) -> list[Agent]:
    return await scope.all(Agent, "agents.list")


async def find(scope: Scope, id_or_name: UUID | str | None = None) -> Agent:
    """The agent with this id, name or declared id; the default one for None."""
    wanted = None if id_or_name is None else text.name(str(id_or_name), "agent")
    if agent := await scope.first(Agent, "agents.find", wanted):
        return agent
    raise NotFoundError(f"This account has no agent {wanted!r}.", "`voice-agent agent list` shows them.")


async def change(
    scope: Scope,
    agent: Agent,
    *,
    name: str | None = None,
    description: str | None = None,
    greeting: str | None = None,
    make_default: bool = False,
) -> Agent:
    name = None if name is None else text.name(name, "agent")
    description = description and text.bounded(description, "description", DESCRIPTION_CHARACTERS)
    greeting = greeting and text.bounded(greeting, "greeting", GREETING_CHARACTERS)
    if make_default:
        await scope.run("agents.lock")
        await scope.run("agents.clear_default")
    try:
        return await scope.one(Agent, "agents.change", agent.id, name, description, greeting, make_default)
    except asyncpg.UniqueViolationError:
        raise _taken(name) from None


async def choose_model(
    scope: Scope, agent: Agent, stage: Stage, choice: ModelChoice | None, *, fallback: bool = False
) -> Agent:
    """Set a stage's primary or its fallback; None removes it."""
    stored = None if choice is None else choice.model_dump(mode="json", exclude_defaults=True)
    slot = "fallback" if fallback else "primary"
    return await scope.one(Agent, "agents.choose_model", agent.id, stage, {slot: stored})


async def set_maxim_categories(scope: Scope, agent: Agent, categories: Iterable[str]) -> Agent:
    named = dict.fromkeys(text.name(category, "category").lower() for category in categories)
    return await scope.one(Agent, "agents.set_maxim_categories", agent.id, list(named))


async def lock_all(scope: Scope) -> None:
    """Nobody else changes the account's agents until the transaction ends."""
    await scope.run("agents.lock")


def _taken(name: str | None) -> InvalidInputError:
    return InvalidInputError(f"This account already has an agent named {name!r}.", "Choose another name.")
