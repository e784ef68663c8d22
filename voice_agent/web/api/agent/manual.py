"""The product's docs."""

import asyncio

from pydantic import BaseModel, Field

from voice_agent.runtime import manual
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Manual")


class ManualTitle(BaseModel, frozen=True):
    name: str
    title: str


class ManualPageQuery(Input, frozen=True):
    name: str = Field(max_length=100)


class ManualQuestion(Input, frozen=True):
    question: str
    limit: int = Field(8, ge=1, le=20)


@routes.get("/manual/pages")
async def list_manual_pages(ctx: RequestContext, query: Paging) -> Page[ManualTitle]:
    """The pages, by name."""
    return query.among((ManualTitle(**dict(one)) for one in manual.pages().values()), lambda one: one.name)


@routes.get("/manual/page")
async def get_manual_page(ctx: RequestContext, query: ManualPageQuery) -> manual.Page:
    """One page, as Markdown."""
    return manual.page(query.name)


@routes.get("/manual/search")
async def search_manual(ctx: RequestContext, query: ManualQuestion) -> Page[manual.Passage]:
    """The passages that best answer a question, best first. There is no second page."""
    return Page(items=await asyncio.to_thread(manual.search, query.question, query.limit), next_cursor=None)
