"""An agent's skills, one at a time."""

from pydantic import AwareDatetime, Field

from knowledge import conflicts, search_patterns, skills
from knowledge.agents import Agent
from knowledge.skills import Reach, Status
from policy.channels import Audience
from voice_agent.services import skills as skill_service
from voice_agent.services.skills import Changes
from voice_agent.skills import views
from voice_agent.skills.views import SkillHeading, WholeSkill
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Skills")


class SkillQuery(Paging, frozen=True):
    status: Status | None = None
    search: str = Field("", max_length=200, description="Looked for in its names, category and description.")

    def admits(self, skill: SkillHeading) -> bool:
        said = f"{skill.slug} {skill.name} {skill.category} {skill.description}"
        return self.status in (None, skill.status) and search_patterns.matches(said, self.search)


class SkillChoice(Input, frozen=True):
    developer: bool = Field(
        False, description="The developer skill, if the account has one of that slug too."
    )


class SkillPlacing(Input, frozen=True):
    slug: str | None = Field(None, max_length=200)
    category: str | None = None
    status: Status | None = None
    audience: Audience | None = None
    scope: Reach | None = None


class NewSkill(SkillPlacing, frozen=True):
    name: str = Field(max_length=200)
    description: str
    body: str


class SkillChange(SkillPlacing, frozen=True):
    name: str | None = Field(None, max_length=200)
    description: str | None = None
    body: str | None = None
    updated_at: AwareDatetime = Field(
        description="As it was read. If it has changed since, nothing is saved."
    )


@routes.get("/agents/{agent_id}/skills")
async def list_skills(ctx: RequestContext, agent: Agent, query: SkillQuery) -> Page[SkillHeading]:
    """The suggested skills that await review, and then the agent's own by their slugs."""
    async with ctx.scope() as scope:
        found = await views.headings(scope, agent, ctx.settings)
    return query.among(filter(query.admits, found), lambda one: one.key)


@routes.post("/agents/{agent_id}/skills", 201)
async def add_skill(ctx: RequestContext, agent: Agent, body: NewSkill) -> WholeSkill:
    """Write a skill. It is for all the account's agents, unless its scope is `agent`."""
    async with ctx.scope() as scope:
        parts = Changes(**body.model_dump(exclude={"name"}))
        added = await skill_service.add(scope, agent, ctx.settings, body.name, parts)
        return await views.whole(scope, agent, ctx.settings, added.slug)


@routes.get("/agents/{agent_id}/skills/{skill_slug}")
async def get_skill(ctx: RequestContext, agent: Agent, skill_slug: str, query: SkillChoice) -> WholeSkill:
    """A skill with its instructions and the names of its files."""
    async with ctx.scope() as scope:
        return await views.whole(scope, agent, ctx.settings, skill_slug, developer=query.developer)


@routes.patch("/agents/{agent_id}/skills/{skill_slug}")
async def change_skill(ctx: RequestContext, agent: Agent, skill_slug: str, body: SkillChange) -> WholeSkill:
    """Change parts of a skill. Its status archives and restores it."""
    async with ctx.scope() as scope:
        skill = await views.stored(scope, agent, ctx.settings, skill_slug)
        conflicts.check("skill", skill.updated_at, body.updated_at)
        parts = Changes(**body.model_dump(exclude={"updated_at"}))
        saved = await skill_service.change(scope, agent, ctx.settings, skill, parts)
        return await views.whole(scope, agent, ctx.settings, saved.slug)


@routes.delete("/agents/{agent_id}/skills/{skill_slug}")
async def delete_skill(ctx: RequestContext, agent: Agent, skill_slug: str) -> None:
    """Delete a skill. Only restoring an earlier backup brings it back."""
    async with ctx.scope() as scope:
        await skills.delete(scope, await views.stored(scope, agent, ctx.settings, skill_slug))
