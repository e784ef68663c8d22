"""The routes behind the console's Agent."""

from voice_agent.web.routing import Route

routes: list[Route] = []
