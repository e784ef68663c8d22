"""Skills from and to files, and the curated examples."""

import asyncio

from pydantic import BaseModel, Field

from knowledge.agents import Agent
from policy.errors import InvalidInputError
from voice_agent.services import skill_import
from voice_agent.services.skills import Changes
from voice_agent.skills import examples, files, library, skill_md, views
from voice_agent.web.api.knowledge.skills import SkillChoice, SkillPlacing
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Skills")


class SkillImport(SkillPlacing, frozen=True):
    file: Upload
    replace: bool = Field(False, description="Overwrite a skill of the same slug. Its other files stay.")


class SkillImported(BaseModel, frozen=True):
    slug: str
    result: skill_import.Result
    notes: list[str] = Field(description="What was unusual about the file.")


class SkillExample(BaseModel, frozen=True):
    group: str
    slug: str
    name: str
    description: str
    result: examples.Result = Field(description="What loading its group would do now.")
    detail: str


class SkillExampleGroups(Input, frozen=True):
    groups: list[str] = Field(min_length=1, max_length=50)


@routes.post("/agents/{agent_id}/skills/import")
async def import_skill(ctx: RequestContext, agent: Agent, body: SkillImport) -> SkillImported:
    """Copy a SKILL.md into the account."""
    with body.file.as_file(ctx.settings) as path:
        reading = await asyncio.to_thread(skill_import.uploaded, path, ctx.settings.skill_bytes)
    parts = Changes(**body.model_dump(exclude={"file", "replace"}))
    async with ctx.scope() as scope:
        [(result, stored)] = await skill_import.store(scope, agent, [reading], parts, replace=body.replace)
    if stored.problem:
        raise InvalidInputError(stored.problem)
    return SkillImported(slug=stored.slug, result=result, notes=list(stored.notes))


@routes.get("/agents/{agent_id}/skills/{skill_slug}/export")
async def export_skill(ctx: RequestContext, agent: Agent, skill_slug: str, query: SkillChoice) -> Download:
    """A skill as its SKILL.md, or as a ZIP of its folder if it has other files."""
    async with ctx.scope() as scope:
        _, skill = await views.find(scope, agent, ctx.settings, skill_slug, developer=query.developer)
    if skill.files:
        return Download(
            await asyncio.to_thread(files.zipped, [skill]), "application/zip", f"{skill.slug}.zip"
        )
    return Download(skill_md.render(skill).encode(), "text/markdown; charset=utf-8", files.MAIN)


@routes.get("/agents/{agent_id}/skill-folders")
async def export_skills(ctx: RequestContext, agent: Agent) -> Download:
    """All but the developer skills, as a ZIP with a folder for each."""
    async with ctx.scope() as scope:
        own = await library.for_export(scope, agent, ctx.settings, ())
    return Download(await asyncio.to_thread(files.zipped, own), "application/zip", "skills.zip")


@routes.get("/skill-examples")
async def list_skill_examples(ctx: RequestContext, query: Paging) -> Page[SkillExample]:
    """Ready-made skills for the MCP presets."""
    catalog = await asyncio.to_thread(examples.catalog, ctx.settings.skill_bytes)
    async with ctx.scope() as scope:
        outcomes = await examples.load(scope, examples.Selection(catalog, {}), dry_run=True)
    known = {skill.slug: skill for group in catalog.values() for skill in group}
    found = (
        SkillExample(**dict(one), name=known[one.slug].name, description=known[one.slug].description)
        for one in outcomes
    )
    return query.among(found, lambda one: f"{one.group} {one.slug}")


@routes.post("/skill-examples/load")
async def load_skill_examples(ctx: RequestContext, body: SkillExampleGroups) -> Page[examples.Outcome]:
    """Copy the examples of these groups into the account. It connects, grants and overwrites nothing."""
    selection = await asyncio.to_thread(examples.select, body.groups, ctx.settings.skill_bytes)
    async with ctx.scope() as scope:
        return Page[examples.Outcome](items=await examples.load(scope, selection), next_cursor=None)
