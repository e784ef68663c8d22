"""Placing, ending, erasing and exporting phone calls."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import calls
from knowledge.agents import Agent
from knowledge.files import call_files
from policy import variables
from policy.consent import Mode
from telephony import address_book, outbound
from voice_agent.conversation.sip_api import sip_api
from voice_agent.language.contact_words import vocabulary
from voice_agent.web.api.calls.conversations import ConversationFilters
from voice_agent.web.routing import Download, Input, RequestContext, Routes

routes = Routes("Calls")


class CallRequest(Input, frozen=True):
    to: str = Field(min_length=1, max_length=80, description="A contact's name, or a number.")
    objective: str = Field(max_length=2000)
    facts: list[Annotated[str, Field(max_length=1000)]] = Field(
        [], max_length=20, description="What may be told to whoever answers."
    )
    fields: list[Annotated[str, Field(max_length=300)]] = Field(
        [],
        max_length=20,
        description="Each is NAME:TYPE, of yes_no, date, time, amount, number, text or a|b|c.",
    )
    line: str | None = Field(None, max_length=40, description="Its number. Else the agent's first line.")
    consent: Mode | None = Field(None, description="Else the line's.")
    variables: dict[str, str] = Field(
        {},
        max_length=30,
        description="For each `{{NAME}}` in the objective, the facts and the line's persona.",
    )
    key: str | None = Field(
        None, min_length=1, max_length=200, description="Requests with the same key are one call."
    )


class CallNumber(Input, frozen=True):
    number: str = Field(max_length=40)


class CallsErased(BaseModel, frozen=True):
    erased: int


@routes.post("/agents/{agent_id}/calls", 201)
async def place_call(ctx: RequestContext, agent: Agent, body: CallRequest) -> calls.Call:
    """Have the agent ring someone. It returns at once, and a worker has to be running."""
    brief = outbound.brief(body.objective, body.facts, body.fields)
    request = outbound.Request(
        body.to, brief, body.line, body.consent, body.key, variables.checked(body.variables), vocabulary()
    )
    await outbound.refuse_early(ctx.database, agent, request, ctx.settings.call_limits)
    async with sip_api(ctx.database, ctx.settings) as sip_client:
        return await outbound.place(sip_client, ctx.database, agent, request, ctx.settings.call_limits)


@routes.get("/calls/export")
async def export_calls(ctx: RequestContext, query: ConversationFilters) -> Download:
    """The calls' outcomes as CSV, newest first."""
    async with ctx.scope() as scope:
        filters = await query.resolved(scope)
    text = await call_files.written(ctx.database, ctx.account_id, filters)
    return Download(text.encode(), "text/csv; charset=utf-8", "calls.csv")


@routes.post("/calls/erase")
async def erase_calls_with_number(ctx: RequestContext, body: CallNumber) -> CallsErased:
    """Erase the words, summaries, messages, results and bookings of every call with a number."""
    async with ctx.scope() as scope:
        [number] = await address_book.whole_numbers(scope, [body.number])
        return CallsErased(erased=await calls.erase(scope, number=number))


@routes.post("/calls/{session_id}/erase")
async def erase_call(ctx: RequestContext, session_id: UUID) -> None:
    """Erase its words, messages, results and bookings. Who called, when and how it ended is kept."""
    async with ctx.scope() as scope:
        await calls.get(scope, session_id)
        await calls.erase(scope, session_id=session_id)


@routes.post("/calls/{session_id}/hang-up")
async def hang_up_call(ctx: RequestContext, session_id: UUID) -> None:
    """Drop the line at once, with no goodbye. A call that is over stays as it is."""
    async with ctx.scope() as scope:
        found = await calls.get(scope, session_id)
    if found.end_reason is None:
        async with sip_api(ctx.database, ctx.settings) as sip_client:
            await outbound.end(sip_client, ctx.database, ctx.account_id, found)
