"""Realistic data for Tools. No address here resolves, and the program does not exist."""

from unittest import mock

from knowledge import audit, mcp_servers, sessions
from knowledge.mcp_servers import Status
from policy.channels import Channel
from tests.rig.console import HOSTILE
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.tools.http import shorthand
from voice_agent.tools.http.operation import Operation
from voice_agent.tools.mcp import presets, tool_definitions
from voice_agent.tools.mcp.connection import Connection

SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}}
CALENDAR = {
    "list_events": "Lists the events between two times.",
    "suggest_time": "Suggests times at which everyone is free.",
    "create_event": "Creates an event and invites its guests.",
    "delete_event": "Deletes an event.",
}


async def stocked(console, name, tools, preset=None, **connection):
    """A server with this catalog, which is never connected to."""
    connection = connection or {"url": f"https://{name}.invalid/mcp", "public_only": True}
    described = Connection(transport="http" if "url" in connection else "stdio", **connection)
    server = await console.tools.upkeep.add(name, described, preset and presets.every()[preset])
    await restock(console, server, tools)
    return server


async def restock(console, server, tools):
    described = [tool_definitions.Described(tool, description, SCHEMA) for tool, description in tools.items()]
    async with console.scope() as scope:
        await mcp_servers.store_tools(scope, server, tool_definitions.listed(server.name, described))


async def shop(console):
    url = "https://shop.invalid/orders/{id}"
    parameters = shorthand.parameters(
        "GET", url, ["id:integer:The order's number"], ["phone=caller_number"], []
    )
    operations = [
        Operation(name="find_order", description="Finds an order.", url=url, parameters=parameters),
        Operation(name="cancel_order", description=HOSTILE, method="DELETE", url=url, parameters=parameters),
    ]
    # As the API would have stored it, but with no look-up of its host.
    with mock.patch("voice_agent.runtime.public_urls.check"):
        tools = HttpTools(console.database, console.settings, console.agent.account_id, operator=False)
        return await tools.put("shop", operations, Secret("a-secret-of-the-shop"))


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    calendar = await stocked(console, "calendar", CALENDAR, "google-workspace:calendar")
    await stocked(
        console, "exa", {"web_search_exa": "Searches the web.", "web_fetch_exa": "Reads a page."}, "exa"
    )
    tavily = await stocked(console, "tavily", {"tavily_search": "Searches the web."}, "tavily")
    recipes = await stocked(
        console, "recipes", {"find_recipe": HOSTILE}, command=("/nonexistent/recipes-mcp", "/srv/recipes")
    )
    for tool in ("calendar/*", "exa/*", "tavily/*"):
        await console.tools.allow(tool)
    await console.tools.allow("calendar/suggest_time", [Channel.PHONE_VERIFIED])
    await console.tools.deny("calendar/delete_event")
    changed = {
        "list_events": "Lists the events between two times, with guests.",
        "get_event": "Reads one event.",
    }
    await restock(console, calendar, CALENDAR | changed)
    async with console.scope() as scope:
        await mcp_servers.note_status(scope, tavily, Status.NEEDS_LOGIN, "tavily needs you to sign in.")
        await mcp_servers.note_status(scope, recipes, Status.FAILED, "recipes could not be started.")
        session, _ = await sessions.invite(scope, console.agent.id, 300)
        where = {"agent_id": console.agent.id, "session_id": session.id, "channel": Channel.OWNER_VOICE}
        for kind, tool, decision, reason in (
            ("gate", "exa/web_search_exa", "allowed", "allowed on owner_voice by the grant for exa/*"),
            ("gate", "calendar/create_event", "held", "it needs the owner's approval"),
            ("approval", "calendar/create_event", "approved", "by voice"),
            ("gate", "recipes/find_recipe", "refused", "not granted on owner_voice"),
        ):
            await audit.append(
                scope, audit.Decision(kind=kind, tool=tool, decision=decision, reason=reason, **where)
            )
    pages = ["servers", f"servers/{calendar.id}", f"servers/{recipes.id}", "grants", "routes", "audit"]
    values = {"server_id": calendar.id, "route_action": "web.search"}
    values |= {"http_service_id": (await shop(console)).id, "http_tool": "cancel_order"}
    return values, [f"/tools/{page}" for page in (*pages, "http", "variables")]
