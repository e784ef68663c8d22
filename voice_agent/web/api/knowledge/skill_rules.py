"""Which skills an agent preloads, is limited to, and is kept from."""

from knowledge import skills
from knowledge.agents import Agent
from knowledge.skills import Rule, Rules
from voice_agent.skills import owning
from voice_agent.web.routing import Call, Routes

routes = Routes("Skills")


@routes.get("/agents/{agent_id}/skill-rules")
async def get_skill_rules(call: Call, agent: Agent) -> Rules:
    """The agent's three lists. An empty `allow` allows all, and `exclude` beats the others."""
    async with call.scope() as scope:
        return await skills.rules(scope, agent)


@routes.put("/agents/{agent_id}/skill-rules/{skill_rule}/{skill_slug}")
async def add_skill_rule(call: Call, agent: Agent, skill_rule: Rule, skill_slug: str) -> Rules:
    """Put a skill on a list."""
    async with call.scope() as scope:
        return await owning.add_rules(scope, agent, call.settings, skill_rule, [skill_slug])


@routes.delete("/agents/{agent_id}/skill-rules/{skill_rule}/{skill_slug}")
async def remove_skill_rule(call: Call, agent: Agent, skill_rule: Rule, skill_slug: str) -> Rules:
    """Take a skill off a list."""
    async with call.scope() as scope:
        return await owning.remove_rules(scope, agent, skill_rule, [skill_slug])


@routes.delete("/agents/{agent_id}/skill-rules/{skill_rule}")
async def clear_skill_rule(call: Call, agent: Agent, skill_rule: Rule) -> Rules:
    """Empty a list."""
    async with call.scope() as scope:
        return await owning.remove_rules(scope, agent, skill_rule, None)
