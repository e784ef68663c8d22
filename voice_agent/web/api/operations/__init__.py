"""The routes behind the console's Operations."""

from voice_agent.web.routing import Route

routes: list[Route] = []
