"""Realistic data for Playground."""

from knowledge import calls, lines
from knowledge.sessions import EndReason


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    number = f"+1303{2_000_000 + console.agent.account_id.int % 7_000_000}"
    async with console.scope() as scope:
        line = await lines.put(scope, console.agent.id, number, lines.Options(consent="ask"), b"")
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, "+12025550143")
        await calls.close_unconnected(scope, session.id, EndReason.BLOCKED, "The caller is blocked.")
    return {"room_name": session.room}, ["/playground", "/setup"]
