"""The routes. They hold no logic: the command line calls the same functions."""

from voice_agent.web.api import access, agent, calls, health, knowledge, live, operations, playground, tools

_AREAS = (access, live, health, playground, agent, tools, knowledge, calls, operations)
ROUTES = [route for area in _AREAS for route in area.routes]
