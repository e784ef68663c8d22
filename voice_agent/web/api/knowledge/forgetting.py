"""What says the same as a memory, and forgetting that too."""

from pydantic import Field

from knowledge import forgetting
from knowledge.agents import Agent
from knowledge.forgetting import Recallable
from voice_agent.conversation.recall_preview import served_embedder
from voice_agent.services.recall import meanings_by
from voice_agent.web.paging import Page
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Memories")


class AlikeQuery(Input, frozen=True):
    text: str = Field(min_length=1, max_length=100_000, description="Such as a memory's that was deleted.")


class Forgetting(Input, frozen=True):
    references: list[str] = Field(max_length=100, description="Memories' ids, and turns' citations.")


class TurnRestoring(Input, frozen=True):
    citation: str = Field(max_length=100)


@routes.post("/agents/{agent_id}/recall/alike")
async def find_alike(ctx: RequestContext, agent: Agent, body: AlikeQuery) -> Page[Recallable]:
    """The 20 closest memories and turns that say much the same as a text, and can still be recalled."""
    [meaning] = await meanings_by(await served_embedder(ctx.database, ctx.settings, agent), [body.text])
    async with ctx.scope() as scope:
        return Page[Recallable](
            items=await forgetting.alike(scope, agent, body.text, meaning), next_cursor=None
        )


@routes.post("/agents/{agent_id}/recall/forget")
async def forget_alike(ctx: RequestContext, agent: Agent, body: Forgetting) -> Page[Recallable]:
    """Archive memories, and keep turns from the agents. The turns stay in your history."""
    async with ctx.scope() as scope:
        return Page[Recallable](
            items=await forgetting.forget(scope, agent, body.references), next_cursor=None
        )


@routes.post("/agents/{agent_id}/recall/restore")
async def restore_turn(ctx: RequestContext, agent: Agent, body: TurnRestoring) -> Recallable:
    """Let a forgotten turn be recalled again."""
    async with ctx.scope() as scope:
        return await forgetting.restore_turn(scope, body.citation)
