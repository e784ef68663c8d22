"""Which parts of the installation work."""

from importlib.metadata import version

from pydantic import BaseModel

from voice_agent.services import overview
from voice_agent.web.routing import RequestContext, Routes

routes = Routes("System")


class SystemStatus(BaseModel, frozen=True):
    version: str
    parts: list[overview.Part]


@routes.get("/system")
async def get_system_status(ctx: RequestContext) -> SystemStatus:
    """The services on the server's own machine, and its storage and network."""
    return SystemStatus(version=version("voice-agent"), parts=await overview.parts(ctx.settings))
