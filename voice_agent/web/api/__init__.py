"""The routes. They hold no logic: the command line calls the same functions.

To add a route:

1. Write a function in its area's package, as web/routing.py describes. It needs a docstring, and a name that no other
   route has. A new module goes into its area's `_RESOURCES`.
2. If its path has a new parameter, give that a value in tests/web/sample_data. The tests then try the route for every
   account, and fuzz it.
3. Run `make docs`.
"""

from voice_agent.web.api import (
    access,
    agent,
    calls,
    health,
    knowledge,
    live,
    members,
    operations,
    playground,
    tools,
)

_AREAS = (access, members, live, health, playground, agent, tools, knowledge, calls, operations)
ROUTES = [route for area in _AREAS for route in area.routes]
