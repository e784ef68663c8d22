"""The routes behind the console's Tools."""

from voice_agent.web.routing import Route

routes: list[Route] = []
