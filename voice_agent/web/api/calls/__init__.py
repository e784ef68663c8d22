"""The routes behind the console's Calls."""

from voice_agent.web.routing import Route

routes: list[Route] = []
