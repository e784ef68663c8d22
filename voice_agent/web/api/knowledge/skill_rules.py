"""Which skills an agent preloads, is limited to, and is kept from."""

from knowledge import skills
from knowledge.agents import Agent
from knowledge.skills import Rule, Rules
from voice_agent.services import skills as skill_service
from voice_agent.web.routing import RequestContext, Routes

routes = Routes("Skills")


@routes.get("/agents/{agent_id}/skill-rules")
async def get_skill_rules(ctx: RequestContext, agent: Agent) -> Rules:
    """The agent's three lists. An empty `allow` allows all, and `exclude` beats the others."""
    async with ctx.scope() as scope:
        return await skills.rules(scope, agent)


@routes.put("/agents/{agent_id}/skill-rules/{skill_rule}/{skill_slug}")
async def add_skill_rule(ctx: RequestContext, agent: Agent, skill_rule: Rule, skill_slug: str) -> Rules:
    """Put a skill on a list."""
    async with ctx.scope() as scope:
        return await skill_service.add_rules(scope, agent, ctx.settings, skill_rule, [skill_slug])


@routes.delete("/agents/{agent_id}/skill-rules/{skill_rule}/{skill_slug}")
async def remove_skill_rule(ctx: RequestContext, agent: Agent, skill_rule: Rule, skill_slug: str) -> Rules:
    """Take a skill off a list."""
    async with ctx.scope() as scope:
        return await skill_service.remove_rules(scope, agent, skill_rule, [skill_slug])


@routes.delete("/agents/{agent_id}/skill-rules/{skill_rule}")
async def clear_skill_rule(ctx: RequestContext, agent: Agent, skill_rule: Rule) -> Rules:
    """Empty a list."""
    async with ctx.scope() as scope:
        return await skill_service.remove_rules(scope, agent, skill_rule, None)
