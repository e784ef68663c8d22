"""The routes behind the console's Tools."""

from voice_agent.web.api.tools import (
    audit_log,
    grants,
    http_tools,
    server_sign_ins,
    server_tools,
    servers,
    tool_routes,
    variables,
)
from voice_agent.web.routing import Route

routes: list[Route] = [
    *servers.routes,
    *server_tools.routes,
    *server_sign_ins.routes,
    *http_tools.routes,
    *variables.routes,
    *grants.routes,
    *tool_routes.routes,
    *audit_log.routes,
]
