import asyncio

from tests.rig.mcp_http import served
from tests.rig.waiting import eventually


async def test_a_server_is_added_granted_routed_approved_and_explained_from_the_command_line(
    home, tools, desk
):
    desk.offer({name: {"inputSchema": {"type": "object"}} for name in ("tavily_search", "write")})
    async with served(desk, needs=("authorization", "Bearer tvly-secret")) as url:
        added = await home.json(
            "mcp", "add", "web", "--preset", "tavily", "--url", url, "--key", stdin="tvly-secret\n"
        )
        await home.json("route", "pin", "web.search", "web")
        closed = await home.json("policy", "show", "--channel", "phone")
        granted = await home.run("grant", "allow", "web/*", "--channel", "phone,owner_voice")
        opened = await home.json("policy", "show", "--channel", "phone")

        async with tools.gate(tool_deadline_seconds=90) as gate:
            call = gate.submit("web__write", '{"text": "hello"}')
            await eventually(call.idle.is_set)
            [waiting] = await home.json("approval", "list")
            await home.json("approval", "approve", waiting["id"][:8])
            await eventually(call.over.is_set)
            assert call.status == "ok", call.result
    log, listed, failed = await asyncio.gather(
        home.json("audit", "list", "--tool", "web/*", "--decision", "allowed", "--since", "2020-01-01"),
        home.run("mcp", "list"),
        home.fails("mcp", "test", "web"),
    )

    assert [(tool["name"], tool["risk"]) for tool in added["tools"]] == [
        ("tavily_search", "low"),
        ("write", "high"),
    ]
    assert (closed["routes"]["web.search"]["name"], opened["routes"]["web.search"]["name"]) == (
        None,
        "web__tavily_search",
    )
    assert [(t["name"], t["server"], t["tool"], t["approval"]) for t in opened["tools"] if t["server"]] == [
        ("web__tavily_search", "web", "tavily_search", False),
        ("web__write", "web", "write", True),
    ]
    assert "1 of 2 will ask for your approval" in granted.out
    assert (waiting["arguments"], desk.effects) == ({"text": "hello"}, ["hello"])
    assert [(one["kind"], one["tool"]) for one in log] == [("gate", "web/write")]
    assert "cannot be reached" in failed
    assert "tvly-secret" not in str([added, listed, failed])
