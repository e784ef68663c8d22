"""The owner's way into a room, and what is stored of any room."""

from knowledge.agents import Agent
from knowledge.journal import rooms
from voice_agent.client import browser
from voice_agent.web.routing import RequestContext, Routes

routes = Routes("Playground")


@routes.post("/agents/{agent_id}/playground/rooms", 201)
async def open_playground_room(ctx: RequestContext, agent: Agent) -> browser.Entrance:
    """A LiveKit token whose holder is the owner to this agent, for one session."""
    return await browser.as_owner(ctx.database, ctx.settings, agent)


@routes.get("/playground/rooms/{room_name}")
async def get_playground_room(ctx: RequestContext, room_name: str) -> rooms.Record:
    """The room's session as it is stored, once it has begun, with the memories that it recalled."""
    async with ctx.scope() as scope:
        return await rooms.record(scope, room_name)
