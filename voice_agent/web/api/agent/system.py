"""Which parts of the installation work."""

from importlib.metadata import version

from pydantic import BaseModel

from voice_agent.devstack import owners_view
from voice_agent.web.routing import Call, Routes

routes = Routes("System")


class SystemStatus(BaseModel, frozen=True):
    version: str
    parts: list[owners_view.Part]


@routes.get("/system")
async def get_system_status(call: Call) -> SystemStatus:
    """The services on the server's own machine, and its storage and network."""
    return SystemStatus(version=version("voice-agent"), parts=await owners_view.parts(call.settings))
