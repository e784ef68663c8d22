"""Skills as an account's owner may see them: without a path of this machine."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.learning import proposals
from knowledge.skills import Document, Reach, Skill, Source, Status
from policy.channels import Audience
from policy.errors import NotFoundError, RefusedError
from voice_agent.runtime.settings import Settings
from voice_agent.skills import library
from voice_agent.skills.library import Entry, Use


class SkillHeading(BaseModel, frozen=True):
    slug: str
    name: str
    description: str
    category: str
    source: Source
    status: Status
    audience: Audience
    scope: Reach
    use: Use | None = Field(description="None for a suggestion that awaits review.")
    improvement_id: UUID | None = Field(None, description="The improvement that suggests it.")

    @property
    def key(self) -> str:
        return f"{self.improvement_id is None:d} {self.slug} {self.improvement_id or self.source}"


class WholeSkill(SkillHeading, frozen=True):
    body: str
    files: list[str]
    updated_at: datetime | None = Field(description="None for a developer skill, which cannot be changed.")


async def headings(scope: Scope, agent: Agent, settings: Settings) -> list[SkillHeading]:
    """With the suggestions. Of several developer skills with one slug, only the first can be told apart."""
    entries = (await library.of(scope, agent, settings)).entries
    found = [SkillHeading(**entry.skill.model_dump(), use=entry.use) for entry in entries]
    found += [
        SkillHeading(**draft.model_dump(), use=None, improvement_id=one.id)
        for one, draft in await proposals.pending_skills(scope, agent.id)
    ]
    return list({one.key: one for one in reversed(found)}.values())


async def find(
    scope: Scope, agent: Agent, settings: Settings, slug: str, *, developer: bool = False
) -> tuple[Entry, Document]:
    """By its exact slug. The account's own comes before a developer skill, unless that is asked for."""
    entries = (await library.of(scope, agent, settings)).entries
    same = [one for one in entries if one.skill.slug == slug and (one.reading or not developer)]
    if not same:
        raise NotFoundError(f"This agent has no skill {slug[:70]!r}.", "It may have been renamed or deleted.")
    entry = min(same, key=lambda one: one.reading is not None)
    return entry, await library.whole(scope, entry, settings)


async def whole(
    scope: Scope, agent: Agent, settings: Settings, slug: str, *, developer: bool = False
) -> WholeSkill:
    entry, skill = await find(scope, agent, settings, slug, developer=developer)
    more = {"use": entry.use, "files": sorted(skill.files)}
    return WholeSkill.model_validate({"updated_at": None} | skill.model_dump() | more)


async def stored(scope: Scope, agent: Agent, settings: Settings, slug: str) -> Skill:
    _, skill = await find(scope, agent, settings, slug)
    if not isinstance(skill, Skill):
        raise RefusedError(
            f"{slug} is a developer skill, which only the operator can change.",
            "Exclude it, or export it and import the file to have a copy of your own.",
        )
    return skill
