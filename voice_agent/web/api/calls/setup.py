"""A first line, from a template."""

from pydantic import BaseModel, Field

from knowledge.agents import Agent
from voice_agent.runtime import addresses
from voice_agent.services import setup
from voice_agent.services.setup import Answers, SetupTemplate
from voice_agent.web.api.calls.line_models import LineShown
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Set-up")


class SetupTemplates(BaseModel, frozen=True):
    templates: list[SetupTemplate]


class SetupAnswers(Input, frozen=True):
    template: str = Field(max_length=40)
    name: str = Field(max_length=80, description="Of the business or the person, as callers hear it.")
    number: str | None = Field(
        None, max_length=40, description="By default the agent's only line, or a new one."
    )
    language: str | None = Field(None, max_length=10)
    hours: str | None = Field(None, max_length=500, description="Like `Mon-Fri 9-17; Sat 9-13`.")
    time_zone: str | None = Field(None, max_length=80)
    service: str | None = Field(None, max_length=80, description="What callers can book.")
    minutes: int | None = Field(None, ge=5, le=480)


@routes.get("/setup/templates")
async def list_setup_templates(ctx: RequestContext) -> SetupTemplates:
    """What a line can be started from."""
    return SetupTemplates(templates=list(setup.templates().values()))


@routes.post("/agents/{agent_id}/setup")
async def set_up_line(ctx: RequestContext, agent: Agent, body: SetupAnswers) -> LineShown:
    """Give the agent a line from a template, or apply one to the line that it has."""
    line = await setup.set_up(ctx.database, ctx.settings, agent, Answers(**dict(body)), operator=False)
    return LineShown.of(line, addresses.vault(ctx.settings), None)
