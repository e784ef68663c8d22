"""What a question finds in the documents, and the questions that found nothing."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from knowledge.agents import Agent
from knowledge.recall.document_search import FoundPassage
from knowledge.recall.search import Reach
from knowledge.reference_documents import Document
from policy.channels import Audience, Channel
from voice_agent.conversation import recall_preview
from voice_agent.services import questions
from voice_agent.services.questions import OpenQuestion
from voice_agent.web.paging import Page
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Documents")


class DocumentQuery(Input, frozen=True):
    text: str = Field(min_length=1, max_length=1000)
    after: list[Annotated[str, Field(max_length=1000)]] = Field(
        [], max_length=30, description="What either side said before it, in order."
    )
    channel: Channel = Channel.OWNER_VOICE
    limit: int = Field(6, ge=1, le=100)


class OwnersAnswer(Input, frozen=True):
    text: str = Field(min_length=1, max_length=questions.ANSWER_CHARACTERS)
    question: str = Field(
        "",
        max_length=questions.QUESTION_CHARACTERS,
        description="To find it by. It is kept after the call is erased.",
    )
    audience: Audience = Audience.ANYONE


@routes.post("/agents/{agent_id}/document-search")
async def search_documents(ctx: RequestContext, agent: Agent, body: DocumentQuery) -> Page[FoundPassage]:
    """Search the documents as a live conversation does. The best passages come first, on one page."""
    embedder = await recall_preview.served_embedder(ctx.database, ctx.settings, agent)
    [found] = await recall_preview.searched_documents(
        ctx.database, Reach(agent, body.channel), embedder, [[*body.after, body.text]], body.limit
    )
    return Page[FoundPassage](items=found, next_cursor=None)


@routes.get("/agents/{agent_id}/questions")
async def list_questions(ctx: RequestContext, agent: Agent) -> Page[OpenQuestion]:
    """The latest 500 questions that callers got no answer to, grouped, the most frequent first, on one page."""
    async with ctx.scope() as scope:
        return Page[OpenQuestion](items=await questions.still_open(scope, agent), next_cursor=None)


@routes.post("/agents/{agent_id}/questions/{question_id}/answer", 201)
async def answer_question(
    ctx: RequestContext, agent: Agent, question_id: UUID, body: OwnersAnswer
) -> Document:
    """Answer a question for the future. The answer becomes a document."""
    async with ctx.scope() as scope:
        return await questions.answer(
            scope,
            agent,
            question_id,
            body.text,
            wording=body.question,
            audience=body.audience,
            actor=ctx.actor,
        )


@routes.delete("/agents/{agent_id}/questions/{question_id}")
async def dismiss_question(ctx: RequestContext, agent: Agent, question_id: UUID) -> None:
    """Take a question off the list without answering it. The call keeps its words."""
    async with ctx.scope() as scope:
        await questions.dismiss(scope, agent, question_id, ctx.actor)
