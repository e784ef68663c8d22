"""Searching what was said and done, and importing conversations from elsewhere."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import accounts, history
from knowledge.agents import Agent
from knowledge.history_records import Category, Record
from knowledge.imports import ImportKind
from knowledge.journal.session_list import Source
from policy.history import Limits
from voice_agent.language.contact_words import vocabulary
from voice_agent.services import imports
from voice_agent.web.left_out import LeftOutRows
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("History")


class HistoryQuery(Paging, frozen=True):
    text: str | None = Field(None, max_length=200, description="Words that must all occur.")
    contact: str | None = Field(None, max_length=200, description="A name, a number, or an imported speaker.")
    channel: Source | None = None
    agent_id: UUID | None = None
    category: Category | None = None
    tool: str | None = Field(None, max_length=200, description="A tool's name, or SERVER/*.")
    days: int | None = Field(None, ge=1, le=36500)
    since: str | None = Field(None, max_length=40, description="An ISO date or time, in the account's zone.")
    until: str | None = Field(None, max_length=40)


class HistoryPage(Page[Record], frozen=True):
    since: datetime
    until: datetime
    calls_without_speech: int = Field(description="Calls in the window whose words are not kept.")
    history_begins: datetime | None
    taken_for: list[str] = Field(description="Contacts whom `contact` was taken to mean.")
    most_days: int = Field(description="The longest window that can be searched.")


class HistoryUpload(Upload, frozen=True):
    day_first: bool | None = Field(None, description="How 01/02/2026 is meant.")


class HistoryImported(BaseModel, frozen=True):
    imported: int
    known: int
    left_out: LeftOutRows


@routes.get("/history")
async def search_history(ctx: RequestContext, query: HistoryQuery) -> HistoryPage:
    """Search a window of days, newest first. Each page says what was covered."""
    settings = ctx.settings
    limits = Limits(settings.history_days, settings.history_most_days, settings.history_page)
    wanted = history.Search(
        **query.model_dump(exclude={"agent_id", "limit"}),
        agent=str(query.agent_id) if query.agent_id else None,
        limit=min(query.limit, limits.page),
    )
    async with ctx.scope() as scope:
        found = await history.search(scope, await accounts.current(scope), wanted, limits, vocabulary())
    return HistoryPage(
        items=found.records,
        next_cursor=found.cursor,
        most_days=limits.most_days,
        **found.model_dump(exclude={"records", "cursor"}),
    )


@routes.post("/agents/{agent_id}/history/import")
async def import_history(ctx: RequestContext, agent: Agent, body: HistoryUpload) -> HistoryImported:
    """Bring in JSON Lines, JSON or CSV with a row for each turn. The runner embeds them."""
    with body.as_file(ctx.settings) as file:
        contents = await imports.read(
            ctx.database, ctx.settings, agent, file, ImportKind.HISTORY, day_first=body.day_first
        )
    stored = await imports.store(ctx.database, agent, contents)
    return HistoryImported(
        imported=stored.imported, known=stored.known, left_out=LeftOutRows.of(stored.problems)
    )
