"""An agent's folder as it was last applied: all that a runner on any machine needs to host its roles."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from pydantic import BaseModel

from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.model_choices import Stage, StageChoice
from knowledge.skills import Rule
from policy.tools import Risk


class Manifest(BaseModel, frozen=True):
    """What agent.yml says. None, or a missing key, leaves a setting to the commands."""

    name: str
    id: str
    master_id: str = ""
    autostart: bool = True
    conversational: bool = True
    description: str | None = None
    roles: list[str] | None = None
    rules: str | None = None
    messages: dict[str, str] = {}
    rate_limit_max_calls: int | None = None
    rate_limit_window: float = 60
    models: dict[Stage, StageChoice] = {}
    skills: dict[Rule, list[str]] = {}
    maxim_categories: list[str] | None = None


class Command(BaseModel, frozen=True):
    name: str
    description: str
    # Text, since jsonb would put the arguments in another order.
    input_schema: str
    risk: Risk
    read_only: bool


class DeclaredRole(BaseModel, frozen=True):
    name: str
    # None if there is no such file, or no role in it.
    class_name: str | None = None
    requires: list[str] = []
    commands: list[Command] = []
    events: list[str] = []
    fingerprint: str = ""


class Declaration(BaseModel, frozen=True):
    agent_id: UUID
    revision: int
    manifest: Manifest
    roles: list[DeclaredRole]
    # The files of roles/, by module name.
    sources: dict[str, str]
    problems: dict[str, str]
    applied_soul: str | None
    host: bytes | None
    hosted: bool


async def of(scope: Scope, agent_id: UUID) -> Declaration | None:
    return await scope.first(Declaration, "fleet.declaration", agent_id)


async def put(
    scope: Scope,
    agent_id: UUID,
    manifest: Manifest,
    roles: Sequence[DeclaredRole],
    sources: Mapping[str, str],
    problems: Mapping[str, str],
    applied_soul: str | None,
    *,
    restart: bool,
) -> None:
    await scope.run("fleet.declare", agent_id, manifest, roles, sources, problems, applied_soul, restart)


async def set_problems(scope: Scope, declared: Declaration, problems: Mapping[str, str]) -> bool:
    """False if the agent has been applied or started again since."""
    return bool(await scope.value("fleet.set_problems", declared.agent_id, declared.revision, problems))


async def add_booting_agent(scope: Scope, name: str) -> Agent:
    return await scope.one(Agent, "fleet.add_booting", name)


async def place_agent(scope: Scope, agent_id: UUID, manifest: Manifest, master_id: UUID | None) -> Agent:
    """Tie the agent to its manifest, and put it under its parent."""
    return await scope.one(Agent, "fleet.place", agent_id, manifest.id, master_id, manifest.conversational)
