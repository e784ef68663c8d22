"""HTTP tools and a line's variables, through the API and in a browser."""

import base64
import json
import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from knowledge import grants
from policy.channels import Channel
from policy.tools import Effect, Grant
from tests.rig.http_server import SHOP, http_server
from tests.rig.internet import PRIVATE
from tests.tools.test_http_tools import declared
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.services.lines import Change, PhoneLines

pytestmark = pytest.mark.usefixtures("internet")


async def a_line(console):
    lines = PhoneLines(console.database, console.settings, console.agent)
    return (await lines.save("+12025550100", Change({"greeting": "Hello {{name}}."}))).line


async def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=Path(folder, f"http-{name}.png"))


async def test_an_import_shows_no_secret_and_is_no_mcp_server(console):
    file = {"name": "shop.yaml", "content": base64.b64encode(SHOP.encode("utf-16")).decode()}
    body = {"file": file, "service": "shop", "operations": ["*"], "secret": "a-long-key"}
    shown = await console.ask("POST", "/openapi-imports", body)

    assert ([one["name"] for one in shown["tools"]], shown["secret_in"]) == (
        ["getOrder", "put_orders_id"],
        "header:X-Key",
    )
    assert "a-long-key" not in json.dumps([shown, await console.ask("GET", "/http-services")])
    assert (await console.ask("GET", "/mcp-servers"))["items"] == []
    assert "no MCP server" in (await console.fails("POST", f"/mcp-servers/{shown['id']}/test"))["message"]


@pytest.mark.parametrize("operator", [False, True])
async def test_a_review_shows_a_changed_request_but_no_key_and_no_url_of_the_operators(console, operator):
    tools = HttpTools(console.database, console.settings, console.agent.account_id, operator=operator)
    async with http_server() as server:
        await tools.put("shop", [declared(f"{server.url}/old?token=abcdefghijklmnop")], Secret())
        shown = await tools.put("shop", [declared(f"{server.url}/new", method="DELETE")], Secret())
    async with console.database.account(console.agent.account_id) as scope:
        await grants.put(scope, console.agent.id, [Grant("shop/*", Channel.PHONE, Effect.ALLOW)])

    [change] = (await console.ask("GET", f"/mcp-servers/{shown.id}/changes"))["items"]

    urls = [f"{server.url}/old?token=[hidden]", f"{server.url}/new"]
    old, new = ["(only the command line shows this)"] * 2 if operator else urls
    assert [change[key].splitlines()[0] for key in ("before", "now")] == [f"GET {old}", f"DELETE {new}"]


async def test_a_hook_is_public_and_its_secret_is_shown_once_and_overlaps_with_the_next(console, internet):
    path = f"/lines/{(await a_line(console)).id}/variables"
    async with http_server() as server, http_server(PRIVATE) as private:
        assert "public" in (await console.fails("PATCH", path, {"hook": private.url}))["message"]
        first = await console.ask("PATCH", path, {"hook": server.url})
        second = await console.ask("PATCH", path, {"new_secret": True})
        await console.ask("POST", f"{path}/test", {})
        internet.public.clear()
        tried = await console.ask("POST", f"{path}/test", {})

    assert (
        len({first["new_secret"], second["new_secret"], (await console.ask("GET", path))["new_secret"], None})
        == 3
    )
    assert "{{name}}" in first["remarks"][0]
    assert [len(got.headers["webhook-signature"].split()) for got in server.got] == [2]
    assert "loopback" in tried["problem"]


@pytest.mark.slow
async def test_an_owner_declares_tests_and_imports_tools_and_sets_a_hook_in_the_console(console, tmp_path):
    await a_line(console)
    (tmp_path / "shop.yaml").write_text(SHOP)
    async with http_server() as server, console.page("/tools/http") as page:
        dialog = page.get_by_role("dialog")
        await page.get_by_role("button", name="Add a tool").click()
        typed = {
            "Service": "crm",
            "Tool": "find",
            "What it does": "Finds.",
            "URL": f"{server.url}/orders/{{id}}",
        }
        for label, text in (typed | {"Secret": "a-long-key"}).items():
            await dialog.get_by_label(label, exact=True).fill(text)
        await dialog.get_by_role("button", name="Add a parameter").click()
        await dialog.get_by_label("Name", exact=True).fill("phone")
        await dialog.get_by_label("Set by").select_option("caller_number")
        await picture(page, "add")
        await dialog.get_by_role("button", name="Add", exact=True).click()
        await page.get_by_role("button", name="Test find").click()
        await dialog.get_by_label("id", exact=True).fill("7")
        await dialog.get_by_label("The caller's number").fill("+12025550143")
        await dialog.get_by_role("button", name="Send").click()
        await expect(dialog.get_by_text('{"ok":true}')).to_be_visible()
        await picture(page, "test")
        assert server.got[0].target == "/orders/7?phone=%2B12025550143"
        await dialog.get_by_role("button", name="Cancel").click()

        await page.get_by_role("button", name="Import OpenAPI").click()
        await dialog.locator("input[type=file]").set_input_files(tmp_path / "shop.yaml")
        await expect(dialog.get_by_text("shop.yaml")).to_be_visible()
        await dialog.get_by_role("button", name="Read it").click()
        await dialog.get_by_role("textbox", name="Service").fill("shop")
        await dialog.get_by_role("switch", name="getOrder").check()
        await picture(page, "import")
        await dialog.get_by_role("button", name="Import 1 tool").click()
        await expect(page.get_by_role("button", name="Test getOrder")).to_be_visible()
        await expect(dialog).to_have_count(0)
        await picture(page, "list")

        server.answers.append({"variables": {"name": "Ann"}})
        await page.get_by_role("link", name="Call variables").click()
        await page.get_by_role("button", name="Add a variable").click()
        await page.get_by_label("Variable", exact=True).fill("name")
        await page.get_by_label("The hook's URL").fill(server.url)
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("button", name="Test the hook").click()
        await expect(page.get_by_text("Hello Ann.")).to_be_visible()
        await picture(page, "variables")
