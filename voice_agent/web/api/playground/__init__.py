"""The routes behind the console's Playground."""

from voice_agent.web.routing import Route

routes: list[Route] = []
