"""Telephone numbers that an agent answers on and dials from."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import agents, lines
from knowledge.agents import Agent
from telephony import numbers
from voice_agent.devstack.doctor import Check
from voice_agent.devstack.phone_lines import PhoneLines, Saved
from voice_agent.runtime import addresses
from voice_agent.web.api.calls.line_models import LineChange, LineShown, NewLine
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Call, Routes

routes = Routes("Lines")


class LineSaved(BaseModel, frozen=True):
    line: LineShown
    webhook_secret: str | None = Field(description="Shown this once, when the webhook is first set.")
    remarks: list[str]


class LineChecked(BaseModel, frozen=True):
    checks: list[Check]


class LineRemoved(BaseModel, frozen=True):
    remarks: list[str]


@routes.get("/lines")
async def list_lines(call: Call, query: Paging) -> Page[LineShown]:
    """The lines of all the account's agents, by number."""
    async with call.scope() as scope:
        found = await lines.every(scope)
    vault = addresses.vault(call.settings)
    return query.among((LineShown.of(line, vault) for line in found), lambda one: one.number)


@routes.post("/agents/{agent_id}/lines", 201)
async def add_line(call: Call, agent: Agent, body: NewLine) -> LineSaved:
    """Tie a number to the agent. Without a trunk the line is local."""
    phone_lines = PhoneLines(call.database, call.settings, agent, operator=False)
    return _shown(call, await phone_lines.add(numbers.e164(body.number), body.as_change()))


@routes.patch("/lines/{line_id}")
async def change_line(call: Call, line_id: UUID, body: LineChange) -> LineSaved:
    """Change its options, trunk, webhook or agent."""
    phone_lines, number = await _found(call, line_id, body.agent_id)
    change = body.as_change(move_to_agent=body.agent_id is not None)
    change = change._replace(new_webhook_secret=bool(body.new_webhook_secret))
    return _shown(call, await phone_lines.save(number, change))


@routes.post("/lines/{line_id}/check")
async def check_line(call: Call, line_id: UUID) -> LineChecked:
    """Test what can be tested of the path to the carrier. It rings nobody."""
    phone_lines, number = await _found(call, line_id)
    return LineChecked(checks=await phone_lines.check(number))


@routes.delete("/lines/{line_id}")
async def remove_line(call: Call, line_id: UUID) -> LineRemoved:
    """Remove it, with its trunks and its dispatch rule. Its calls are kept."""
    phone_lines, number = await _found(call, line_id)
    return LineRemoved(remarks=await phone_lines.remove(number))


async def _found(call: Call, line_id: UUID, agent_id: UUID | None = None) -> tuple[PhoneLines, str]:
    async with call.scope() as scope:
        line = await lines.get(scope, line_id)
        agent = await agents.find(scope, agent_id or line.agent_id)
    return PhoneLines(call.database, call.settings, agent, operator=False), line.number


def _shown(call: Call, saved: Saved) -> LineSaved:
    line = LineShown.of(saved.line, addresses.vault(call.settings))
    return LineSaved(line=line, webhook_secret=saved.new_webhook_secret, remarks=saved.remarks)
