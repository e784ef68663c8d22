"""Telephone numbers that an agent answers on and dials from."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import agents, lines
from knowledge.agents import Agent
from telephony import numbers
from voice_agent.language.phrases import LANGUAGES
from voice_agent.runtime import addresses
from voice_agent.services import line_status
from voice_agent.services.doctor import Check
from voice_agent.services.lines import PhoneLines, Saved
from voice_agent.web.api.calls.line_models import LineChange, LineShown, NewLine
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import RequestContext, Routes

routes = Routes("Lines")


class LineSaved(BaseModel, frozen=True):
    line: LineShown
    webhook_secret: str | None = Field(description="Shown this once, when the webhook is first set.")
    remarks: list[str]
    warnings: list[str] = Field(description="Why the line, though saved, cannot take calls as it is.")


class LineChecked(BaseModel, frozen=True):
    checks: list[Check]


class LineRemoved(BaseModel, frozen=True):
    remarks: list[str]


class LineLanguages(BaseModel, frozen=True):
    names: dict[str, str] = Field(description="By their codes.")


@routes.get("/languages")
async def list_languages(ctx: RequestContext) -> LineLanguages:
    """The languages that a line can have."""
    return LineLanguages(names={code: book.name for code, book in LANGUAGES.items()})


@routes.get("/lines")
async def list_lines(ctx: RequestContext, query: Paging) -> Page[LineShown]:
    """The lines of all the account's agents, by number."""
    async with ctx.scope() as scope:
        found = await lines.every(scope)
        states = await line_status.of(scope, ctx.settings, found)
    vault = addresses.vault(ctx.settings)
    return query.among(
        (LineShown.of(line, vault, states.get(line.id)) for line in found), lambda one: one.number
    )


@routes.post("/agents/{agent_id}/lines", 201)
async def add_line(ctx: RequestContext, agent: Agent, body: NewLine) -> LineSaved:
    """Tie a number to the agent.

    Without a registration, a carrier or a trunk the line is local. The number must be assigned to the account,
    unless a registrar or a carrier accepts the credentials. The operator's own account may take any that is free.
    """
    phone_lines = PhoneLines(ctx.database, ctx.settings, agent, operator=False)
    return await _shown(ctx, await phone_lines.add(numbers.e164(body.number), body.as_change()))


@routes.patch("/lines/{line_id}")
async def change_line(ctx: RequestContext, line_id: UUID, body: LineChange) -> LineSaved:
    """Change its options, way in, webhook or agent."""
    phone_lines, number = await _found(ctx, line_id, body.agent_id)
    change = body.as_change(move_to_agent=body.agent_id is not None)
    change = change._replace(new_webhook_secret=bool(body.new_webhook_secret))
    return await _shown(ctx, await phone_lines.save(number, change))


@routes.post("/lines/{line_id}/check")
async def check_line(ctx: RequestContext, line_id: UUID) -> LineChecked:
    """Test what can be tested of the path to the registrar or the carrier. It rings nobody."""
    phone_lines, number = await _found(ctx, line_id)
    return LineChecked(checks=await phone_lines.check(number))


@routes.delete("/lines/{line_id}")
async def remove_line(ctx: RequestContext, line_id: UUID) -> LineRemoved:
    """Remove it, undo its way in and forget its passwords. Its calls are kept."""
    phone_lines, number = await _found(ctx, line_id)
    return LineRemoved(remarks=await phone_lines.remove(number))


async def _found(ctx: RequestContext, line_id: UUID, agent_id: UUID | None = None) -> tuple[PhoneLines, str]:
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
        agent = await agents.find(scope, agent_id or line.agent_id)
    return PhoneLines(ctx.database, ctx.settings, agent, operator=False), line.number


async def _shown(ctx: RequestContext, saved: Saved) -> LineSaved:
    states = await line_status.after_saving(ctx.database, ctx.settings, saved.line)
    line = LineShown.of(saved.line, addresses.vault(ctx.settings), states.get(saved.line.id))
    return LineSaved(
        line=line, webhook_secret=saved.new_webhook_secret, remarks=saved.remarks, warnings=saved.warnings
    )
