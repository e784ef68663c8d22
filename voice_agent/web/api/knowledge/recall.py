"""How memories reach a conversation: as maxims, or by recall."""

from pydantic import Field

from knowledge import agents
from knowledge.agents import Agent
from knowledge.recall.search import Found, Reach
from policy.channels import Channel
from voice_agent.conversation import maxims, recall_preview
from voice_agent.conversation.maxims import Maxims
from voice_agent.web.paging import Page
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Memories")


class MaximCategories(Input, frozen=True):
    categories: list[str] = Field(max_length=50)


class RecallTrial(Input, frozen=True):
    text: str = Field(min_length=1, max_length=1000)
    channel: Channel = Channel.OWNER_VOICE
    limit: int = Field(10, ge=1, le=100)


@routes.get("/agents/{agent_id}/maxims")
async def get_maxims(ctx: RequestContext, agent: Agent) -> Maxims:
    """The memories that always stand in the owner's prompt, and their categories."""
    async with ctx.scope() as scope:
        return await maxims.standing(scope, agent, ctx.settings)


@routes.put("/agents/{agent_id}/maxims/categories")
async def set_maxim_categories(ctx: RequestContext, agent: Agent, body: MaximCategories) -> Maxims:
    """Set the categories that stand in the prompt, in this order."""
    async with ctx.scope() as scope:
        changed = await agents.set_maxim_categories(scope, agent, body.categories)
        return await maxims.standing(scope, changed, ctx.settings)


@routes.post("/agents/{agent_id}/recall")
async def try_recall(ctx: RequestContext, agent: Agent, body: RecallTrial) -> Page[Found]:
    """Search memories and earlier conversations as a live conversation does. The best come first, on one page."""
    embedder = await recall_preview.served_embedder(ctx.database, ctx.settings, agent)
    reach = Reach(agent, body.channel)
    [found] = await recall_preview.searched(ctx.database, reach, embedder, [body.text], body.limit)
    return Page[Found](items=found, next_cursor=None)
