import csv
import io
import json
from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from knowledge import audit, mcp_servers
from policy.channels import Channel
from tests.rig.mcp_http import Provider, served
from tests.web.sample_data.tools import CALENDAR, restock, stocked

pytestmark = pytest.mark.usefixtures("internet")
GRANTS = "/agents/{agent}/grants"


async def every(console, path, **query):
    page = await console.ask("GET", path, **query)
    rest = page["next_cursor"] and await every(console, path, **query | {"cursor": page["next_cursor"]})
    return [*page["items"], *(rest or ())]


async def cells(console, tool):
    [row] = [row for row in await every(console, GRANTS, search=tool) if row["tool"] == tool]
    return {cell["channel"]: cell for cell in row["cells"]}


async def test_a_server_is_reached_with_its_key_and_only_while_it_is_public(console, desk, internet):
    async with served(desk, needs=("authorization", "Bearer the-right-key")) as url:
        added = await console.ask("POST", "/mcp-servers", {"name": "desk", "url": url, "key": "a-wrong-key"})
        path = f"/mcp-servers/{added['id']}"
        assert (await console.ask("POST", f"{path}/test"))["status"] == "failed"

        tested = await console.ask("PUT", f"{path}/key", {"key": "the-right-key"})
        assert (tested["status"], tested["tools"]) == ("ok", 7)
        assert "the-right-key" not in json.dumps(tested)
        assert {tool["risk"] for tool in await every(console, f"{path}/tools", limit=3)} == {"high"}

        internet.public.clear()
        assert "only public ones" in (await console.ask("POST", f"{path}/test"))["problem"]


async def test_programs_are_left_to_the_command_line(console):
    for wanted, said in (
        ({"preset": "time"}, "voice-agent mcp add time"),
        ({"command": ["true"]}, "not permitted"),
        ({}, "Give one"),
    ):
        assert said in json.dumps(await console.fails("POST", "/mcp-servers", {"name": "desk"} | wanted))
    assert await every(console, "/mcp-servers") == []


async def test_an_import_reads_nothing_of_the_operators_environment(console, desk_url, monkeypatch):
    monkeypatch.setenv("OPERATORS", "their-secret")
    listed = {
        "desk": {"url": desk_url},
        "keyed": {"url": desk_url, "headers": {"X-Key": "${OPERATORS}"}},
        "program": {"command": "true"},
        "\ud800": {"url": "http://public.test/\ud800"},
    }
    answer = await console.ask("POST", "/mcp-imports", {"text": json.dumps({"mcpServers": listed})})

    assert [one["outcome"] for one in answer["servers"]] == ["added", *["refused"] * 3]
    [server] = await every(console, "/mcp-servers")
    assert (server["status"], server["by_operator"]) == ("ok", False)


async def test_an_operators_server_keeps_its_command_and_address_to_itself(console):
    program = await stocked(console, "files", {}, command=("/nonexistent/files", "hunter2"))
    inner = await stocked(console, "wiki", {}, url="http://wiki.invalid/mcp?p=hunter2")

    tested = await console.ask("POST", f"/mcp-servers/{program.id}/test")
    refusals = [
        await console.fails("PUT", f"/mcp-servers/{program.id}/key", {"key": "x", "header": "PATH"}),
        await console.fails("PUT", f"/mcp-servers/{inner.id}/key", {"key": "x", "header": "Host"}),
        await console.fails("POST", f"/mcp-servers/{inner.id}/sign-in", {}),
    ]

    assert tested["status"] == "failed"
    assert {one["code"] for one in refusals} == {"refused"}
    shown = json.dumps([tested, refusals, await every(console, "/mcp-servers")])
    assert "hunter2" not in shown
    assert "nonexistent" not in shown


async def test_a_sign_in_that_cannot_work_is_refused_and_changes_nothing(console, desk_url):
    for name, url in (("plain", desk_url), ("away", "https://nowhere.invalid/mcp")):
        path = f"/mcp-servers/{(await console.ask('POST', '/mcp-servers', {'name': name, 'url': url}))['id']}"
        assert (await console.fails("POST", f"{path}/sign-in", {}))["code"] == "refused"
        assert (await console.fails("POST", f"{path}/sign-in/finish", {"url": "http://["}))[
            "code"
        ] == "invalid"
        assert (await console.ask("GET", path))["auth"] == "none"


async def test_a_changed_tool_is_accepted_only_as_it_was_shown(console):
    server = await stocked(console, "calendar", CALENDAR)
    path = f"/mcp-servers/{server.id}/changes"
    await console.tools.allow("calendar/*")
    await restock(console, server, CALENDAR | {"list_events": "Once."})
    [first] = await every(console, path)
    await restock(console, server, CALENDAR | {"list_events": "Twice."})

    await console.fails("POST", f"{path}/accept", {"fingerprints": {"list_events": first["fingerprint"]}})
    assert list(await console.tools.withheld()) == ["calendar__list_events"]

    [second] = await every(console, path)
    assert (second["before"][:5], second["now"][:6]) == ("Once.", "Twice.")
    await console.ask("POST", f"{path}/accept", {"fingerprints": {"list_events": second["fingerprint"]}})
    assert await console.tools.withheld() == {}


async def test_the_matrix_agrees_with_the_policy_of_every_channel(console):
    await stocked(console, "big", {f"tool_{number}": "One of many." for number in range(150)})
    for tool, channel, setting in (
        ("big/*", "scheduled", "allow"),
        ("big/tool_1", "scheduled", "deny"),
        ("big/tool_2", "phone", "allow_without_approval"),
        ("*", "owner_text", "deny"),
    ):
        await console.ask("PATCH", GRANTS, {"tool": tool, "channels": [channel], "setting": setting})
    rows = [row for row in await every(console, GRANTS, limit=100) if row["tools"] is None]

    for place, channel in enumerate(Channel):
        policy = await console.tools.policy(channel)
        expected = {one.address: (False, one.reason) for one in policy.withheld}
        expected |= {one.address: (one.approval, one.reason) for one in policy.tools}
        shown = {row["tool"]: row["cells"][place] for row in rows}
        assert {t: (c["outcome"] == "needs_approval", c["reason"]) for t, c in shown.items()} == expected
    assert (await cells(console, "big/*"))["scheduled"]["offered"] == 149
    assert (await cells(console, "read_soul"))["phone"]["outcome"] == "never"
    await console.fails("PATCH", GRANTS, {"tool": "read_soul", "channels": ["phone"], "setting": "allow"})


async def test_a_grant_that_outlived_its_tool_is_shown_and_can_be_removed(console):
    server = await stocked(console, "calendar", CALENDAR)
    await console.tools.allow("calendar/list_events", [Channel.PHONE])
    await restock(console, server, {})
    assert (await cells(console, "calendar/list_events"))["phone"]["setting"] == "allow"

    await console.ask(
        "PATCH", GRANTS, {"tool": "calendar/list_events", "channels": ["phone"], "setting": "default"}
    )
    assert await every(console, GRANTS, granted_only="true") == []


async def test_a_route_goes_to_the_first_server_until_it_is_pinned(console):
    for name, tool in (("exa", "web_search_exa"), ("tavily", "tavily_search")):
        await stocked(console, name, {tool: ""}, name)
        await console.tools.allow(f"{name}/*")

    for pinned, expected in (("tavily", "tavily"), (None, "exa")):
        await console.ask("PUT", "/agents/{agent}/routes/web.search", {"server": pinned})
        search, _ = await every(console, "/agents/{agent}/routes")
        assert (search["pinned_to"], search["destinations"][0]["server"]) == (pinned, expected)


async def test_the_audit_log_pages_through_one_moment_and_exports_no_formula(console, monkeypatch):
    same = {"at": datetime.now(UTC), "kind": "gate", "decision": "refused", "reason": "no such tool"}
    made = [audit.Decision(tool=f"=1+{number}", **same) for number in range(7)]
    async with console.scope() as scope:
        await audit.append(scope, *made)
    await console.tools.deny("get_time")
    monkeypatch.setattr("voice_agent.web.api.tools.audit_log._BATCH", 3)

    paged = await every(console, "/audit-entries", kind="gate", limit=2)
    exported = await (await console.send("GET", "/api/audit-entries/export?kind=gate")).text("utf-8-sig")

    assert sorted(one["id"] for one in paged) == sorted(str(one.id) for one in made)
    assert [row["tool"] for row in csv.DictReader(io.StringIO(exported))] == [
        f"'{one['tool']}" for one in paged
    ]


@pytest.mark.slow
async def test_changing_a_grant_in_the_matrix_by_keyboard_changes_the_policy(console):
    await stocked(console, "calendar", CALENDAR, "google-workspace:calendar")
    # A phone shows one channel at a time.
    async with console.page("/tools/grants?server=calendar", phone=False) as page:
        await page.get_by_role("button", name="calendar/list_events, Chat with you").focus()
        for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
            await page.keyboard.press(key)
        await expect(page.get_by_role("dialog")).to_contain_text("Not granted on “Any caller”")
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            await page.keyboard.press(key)
        cell = page.get_by_role("button", name="calendar/suggest_time, Any caller: Needs approval")
        await expect(cell).to_be_focused()

    assert (await console.tools.policy(Channel.PHONE)).offered("calendar__suggest_time").approval
    assert not (await console.tools.policy()).offered("calendar__suggest_time")


async def test_the_owner_adds_a_server_signs_in_to_it_and_signs_out(console, desk):
    provider = Provider()
    async with served(desk, oauth=provider) as url, console.page("/tools") as page:
        dialog = page.get_by_role("dialog")
        await page.get_by_role("button", name="Add a server").click()
        await dialog.get_by_role("textbox", name="Name").fill("desk")
        await dialog.get_by_role("textbox", name="URL").fill(url)
        await dialog.get_by_role("button", name="Add and test").click()
        await page.get_by_role("button", name="Sign in").click()
        await dialog.get_by_role("button", name="Continue").click()

        await expect(page.get_by_text("Says the text back.")).to_be_visible()
        assert "code=" not in page.url
        async with console.scope() as scope:
            server = await mcp_servers.find(scope, "desk")
        assert (server.auth, server.status) == ("oauth", "ok")

        await page.get_by_role("main").get_by_role("button", name="Sign out").click()
        await dialog.get_by_role("button", name="Sign out").click()
        await expect(page.get_by_text("The provider has revoked the tokens.")).to_be_visible()
    assert provider.access == {}
