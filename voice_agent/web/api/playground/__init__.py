"""The routes behind the console's Playground."""

from voice_agent.web.api.playground import calls, rooms
from voice_agent.web.routing import Route

routes: list[Route] = [*rooms.routes, *calls.routes]
