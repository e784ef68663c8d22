"""The routes behind the console's Operations."""

from voice_agent.web.api.operations import activity, chats, runs, schedules
from voice_agent.web.routing import Route

routes: list[Route] = [*activity.routes, *chats.routes, *runs.routes, *schedules.routes]
