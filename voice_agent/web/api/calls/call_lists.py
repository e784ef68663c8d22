"""Lists of people who are rung in turn."""

import asyncio
from typing import Annotated
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field

from knowledge import accounts, call_lists
from knowledge.agents import Agent
from knowledge.call_lists import CallList, ListResults
from knowledge.files import call_list_files
from policy import call_lists as rules
from policy.consent import Mode
from telephony import call_lists as lists
from telephony import outbound
from voice_agent.language.contact_words import vocabulary
from voice_agent.runtime.text_files import read_text
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Call lists")


class NewCallList(Input, frozen=True):
    to: list[Annotated[str, Field(min_length=1, max_length=80)]] = Field(
        [], max_length=rules.MOST_PEOPLE, description="Contacts' names, or numbers."
    )
    file: Upload | None = Field(None, description="CSV with more people. A column is a `{{NAME}}`.")
    objective: str = Field(max_length=2000)
    facts: list[Annotated[str, Field(max_length=1000)]] = Field(
        [], max_length=20, description="What may be told to whoever answers."
    )
    fields: list[Annotated[str, Field(max_length=300)]] = Field(
        [], max_length=20, description="Each is NAME:TYPE, as for one call."
    )
    line: str | None = Field(None, max_length=40, description="Its number. Else the agent's first line.")
    consent: Mode | None = Field(None, description="Else the line's.")
    tries: int = Field(rules.TRIES, ge=1, le=rules.MOST_TRIES)
    retry_minutes: int = Field(rules.RETRY_MINUTES, ge=1, le=rules.MOST_RETRY_MINUTES)
    paused: bool = Field(False, description="Ring nobody until it is resumed.")


class CallListName(Input, frozen=True):
    name: str = Field(max_length=80, description="Empty for none.")


@routes.post("/agents/{agent_id}/call-lists", 201)
async def start_call_list(ctx: RequestContext, agent: Agent, body: NewCallList) -> ListResults:
    """Have the agent ring people in turn. If any of them cannot be rung, it is refused and nobody is."""
    text = None
    if body.file:
        with body.file.as_file(ctx.settings) as file:
            text = await asyncio.to_thread(read_text, file, ctx.settings.import_bytes)
    brief = outbound.brief(body.objective, body.facts, body.fields)
    request = lists.Request(
        body.to, brief, text, body.line, body.consent, body.tries, body.retry_minutes, body.paused
    )
    async with ctx.scope() as scope:
        return await lists.start(scope, agent, request, ctx.settings.call_limits, vocabulary())


@routes.get("/call-lists")
async def list_call_lists(ctx: RequestContext, query: Paging) -> Page[CallList]:
    """Newest first."""
    async with ctx.scope() as scope:
        found = await call_lists.recent(scope, query.limit + 1, query.after(tuple[AwareDatetime, UUID]))
    return query.page(found, lambda one: (one.created_at, one.id))


@routes.get("/call-lists/{list_id}")
async def get_call_list(ctx: RequestContext, list_id: UUID) -> ListResults:
    """How far it has got, and its table of results."""
    async with ctx.scope() as scope:
        return await call_lists.results(scope, list_id)


@routes.patch("/call-lists/{list_id}")
async def rename_call_list(ctx: RequestContext, list_id: UUID, body: CallListName) -> CallList:
    """Name it. It is otherwise listed by its objective. No call is told the name."""
    async with ctx.scope() as scope:
        return await call_lists.rename(scope, list_id, body.name)


@routes.get("/call-lists/{list_id}/export")
async def export_call_list(ctx: RequestContext, list_id: UUID) -> Download:
    """Its results as CSV."""
    async with ctx.scope() as scope:
        results, zone = await call_lists.results(scope, list_id), (await accounts.current(scope)).time_zone
    text = call_list_files.as_csv(results, ZoneInfo(zone))
    return Download(text.encode(), "text/csv; charset=utf-8", "call-list.csv")


@routes.post("/call-lists/{list_id}/pause")
async def pause_call_list(ctx: RequestContext, list_id: UUID) -> None:
    """Ring nobody else for now. A call that has begun goes on."""
    async with ctx.scope() as scope:
        await lists.pause(scope, list_id)


@routes.post("/call-lists/{list_id}/resume")
async def resume_call_list(ctx: RequestContext, list_id: UUID) -> None:
    """Go on with a paused list, or have one that waits look at the limits again."""
    async with ctx.scope() as scope:
        await lists.resume(scope, list_id, ctx.settings.call_limits)


@routes.post("/call-lists/{list_id}/cancel")
async def cancel_call_list(ctx: RequestContext, list_id: UUID) -> None:
    """Ring nobody else, for good. The results so far are kept."""
    async with ctx.scope() as scope:
        await lists.cancel(scope, list_id)


@routes.delete("/call-lists/{list_id}")
async def remove_call_list(ctx: RequestContext, list_id: UUID) -> None:
    """Delete it with its names and variables. Its calls are kept."""
    async with ctx.scope() as scope:
        await call_lists.remove(scope, (await call_lists.find(scope, list_id)).id)
