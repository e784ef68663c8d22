"""The routes behind the console's Knowledge."""

from voice_agent.web.routing import Route

routes: list[Route] = []
