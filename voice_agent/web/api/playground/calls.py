"""Calling one's own line from a browser."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import lines
from policy import consent
from voice_agent.client import browser
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes

routes = Routes("Playground")


class PlaygroundLine(BaseModel, frozen=True):
    number: str
    agent_id: UUID
    consent_explained: str


class PlaygroundCall(Input, frozen=True):
    to: str = Field(max_length=40, description="The number of one of this account's lines.")
    caller: str = Field("anonymous", max_length=40, description="The number that the line sees.")


class PlaygroundSpeech(Input, frozen=True):
    text: str = Field(max_length=500, pattern=r"\w")


@routes.get("/playground/lines")
async def list_playground_lines(ctx: RequestContext, query: Paging) -> Page[PlaygroundLine]:
    """The lines that can be called."""
    async with ctx.scope() as scope:
        found = [
            PlaygroundLine(
                number=line.number,
                agent_id=line.agent_id,
                consent_explained=consent.MODES_EXPLAINED[line.options.consent],
            )
            for line in await lines.every(scope)
        ]
    return query.among(found, lambda line: line.number)


@routes.post("/playground/calls", 201)
async def open_playground_call(ctx: RequestContext, body: PlaygroundCall) -> browser.Entrance:
    """A LiveKit token with which to make one call to a line, within a minute and without a carrier."""
    return await browser.as_caller(ctx.database, ctx.settings, ctx.account_id, body.to, body.caller)


@routes.post("/playground/rooms/{room_name}/speak")
async def speak_in_playground(ctx: RequestContext, room_name: str, body: PlaygroundSpeech) -> Download:
    """Text as a WAV file, for the caller of a call that is going on to play into it. It is not stored."""
    wav = await browser.speech(ctx.database, ctx.settings, ctx.account_id, room_name, body.text)
    return Download(wav, "audio/wav")
