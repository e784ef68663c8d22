"""The operator's own account may name a server on its own network. Nobody else may."""

import json

import pytest
from playwright.async_api import expect

from knowledge import agents, lines
from knowledge.model_choices import Stage
from policy.public_addresses import on_own_network
from tests.rig.document_files import serving
from tests.rig.fixtures import new_agent
from tests.rig.http_server import SHOP, http_server
from tests.rig.internet import PRIVATE, PUBLIC, listening
from tests.rig.notifications import mail_server
from tests.rig.radicale import PASSWORD, USER, Radicale
from voice_agent.runtime import addresses

MODEL = "/agents/{agent}/models/llm"
DOCUMENTS = "/agents/{agent}/reference-documents"


@pytest.fixture(autouse=True)
def _nothing_is_public(internet):
    internet.public.clear()


def own_model(console):
    choice = console.models.choice()
    return {"provider": "compatible", "model": choice.model, "url": choice.url}


def tool_at(url):
    return {"service": "shop", "tool": {"name": "find", "description": "Finds.", "method": "GET", "url": url}}


def destinations_at(mail_port, port):
    return [
        {"form": {"kind": "email", "to": "sam@example.com", "server": f"127.0.0.1:{mail_port}"}},
        {"form": {"kind": "ntfy", "topic": "desk", "server": f"http://127.0.0.1:{port}"}},
    ]


async def connection_of(console):
    [main] = (await console.ask("GET", "/calendars"))["items"]
    return f"/calendars/{main['id']}/connection"


def test_the_own_network_is_the_machine_and_what_a_router_hands_out():
    assert all(map(on_own_network, ("127.0.0.1", "::1", "192.168.1.20", "10.0.0.5", "fd12::1")))
    assert not any(map(on_own_network, ("169.254.0.7", "fe80::1", "100.64.0.7", "203.0.113.7", "0x7f.1")))


async def test_the_operators_account_reaches_its_own_models(console):
    for stage in ("llm", "embeddings"):
        await console.ask("PUT", f"/agents/{{agent}}/models/{stage}", own_model(console))

    checks = (await console.ask("POST", "/agents/{agent}/model-checks"))["checks"]

    assert {one["stage"]: one["problem"] for one in checks if one["state"] != "ok"} == {}
    async with console.scope() as scope:
        stored = (await agents.find(scope)).models[Stage.LLM].primary
    assert (stored.public_only, stored.own_network) == (True, True)


async def test_the_check_sends_the_saved_options_and_fails_if_the_server_refuses_them(console):
    await console.ask("PUT", MODEL, own_model(console) | {"options": {"temperature": 3}})

    checks = (await console.ask("POST", "/agents/{agent}/model-checks"))["checks"]

    [chat] = [one for one in checks if one["stage"] == "llm"]
    assert (chat["state"], "Invalid 'temperature'" in chat["problem"]) == ("failed", True)
    console.models.violations.clear()


async def test_staff_and_other_accounts_cannot_name_a_private_server(console, desk_url):
    other, staff = await console.of(await new_agent(console.database)), await console.of(console.agent)
    async with console.scope() as scope:
        sealed = addresses.vault(console.settings).seal("{}")
        line = await lines.put(scope, console.agent.id, "+12025550100", lines.Options(), sealed)
    wanted = {"name": "Desk", "role": "staff", "line_ids": [str(line.id)]}
    staff.token = (await console.ask("POST", "/tokens", wanted))["token"]

    for asker, said in ((other, "only public ones"), (staff, "Only an owner")):
        assert said in (await asker.fails("PUT", MODEL, own_model(console)))["message"]
        assert (
            said in (await asker.fails("POST", "/mcp-servers", {"name": "desk", "url": desk_url}))["message"]
        )
    listed = f'{{"mcpServers": {{"desk": {{"url": "{desk_url}"}}}}}}'
    [imported] = (await other.ask("POST", "/mcp-imports", {"text": listed}))["servers"]
    assert imported["outcome"] == "refused"


async def test_a_model_that_was_public_when_it_was_chosen_never_leads_inside(console, internet):
    internet.public.add("127.0.0.1")
    await console.ask("PUT", MODEL, own_model(console))
    internet.public.clear()

    checks = (await console.ask("POST", "/agents/{agent}/model-checks"))["checks"]

    assert "only public ones" in next(one["problem"] for one in checks if one["stage"] == "llm")


@pytest.mark.slow
async def test_the_operators_account_is_notified_through_its_own_servers(console):
    async with mail_server() as mail, listening("127.0.0.1") as (port, requests):
        for wanted in destinations_at(mail.port, port):
            added = await console.ask("POST", "/destinations", wanted)
            await console.ask("POST", f"/destinations/{added['id']}/test")

    assert (len(mail.mails), len(requests)) == (1, 1)


async def test_the_operators_account_connects_its_own_calendar(console, tmp_path):
    with Radicale(tmp_path) as radicale:
        await radicale.send("MKCALENDAR", radicale.calendar)
        given = {"url": radicale.url, "username": USER, "password": PASSWORD}
        connected = await console.ask("PUT", await connection_of(console), given)

    assert (connected["problem"], bool(connected["checked_at"])) == (None, True)


async def test_the_operators_account_declares_and_imports_tools_of_its_own_server(console):
    async with http_server() as server, serving({"/": SHOP}) as (url, _):
        shop = await console.ask("POST", "/http-tools", tool_at(server.url))
        tried = await console.ask("POST", f"/http-services/{shop['id']}/tools/find/test", {})
        wanted = {"url": url, "base_url": server.url, "service": "orders", "operations": ["getOrder"]}
        imported = await console.ask("POST", "/openapi-imports", wanted)

    assert (tried["status"], len(server.got), imported["origin"]) == ("ok", 1, server.url)


@pytest.mark.slow
async def test_the_operators_account_adds_and_refreshes_a_page_of_its_own_server(console):
    async with serving({"/": "<p>We open at nine."}) as (url, _):
        added = await console.ask("POST", DOCUMENTS, {"url": url})
        refreshed = await console.ask("POST", f"{DOCUMENTS}/{added['id']}/refresh")

    assert (refreshed["passages"], refreshed["problem"], refreshed["allow_private"]) == (1, None, False)


@pytest.mark.slow
async def test_another_account_reaches_no_private_server_of_any_kind(console):
    other = await console.of(await new_agent(console.database))
    async with listening("127.0.0.1") as (port, requests):
        url, connection = f"http://127.0.0.1:{port}/", await connection_of(other)
        for request in (
            *(("POST", "/destinations", wanted) for wanted in destinations_at(port, port)),
            ("PUT", connection, {"url": url}),
            ("PUT", connection, {"url": url.replace("http", "https")}),
            ("POST", "/http-tools", tool_at(url)),
            ("POST", "/openapi-previews", {"url": url}),
            ("POST", DOCUMENTS, {"url": url}),
        ):
            assert "public ones" in (await other.fails(*request))["message"], request

    assert requests == []


@pytest.mark.slow
async def test_a_public_server_cannot_send_the_operators_account_inside(console, internet):
    internet.public.add(PUBLIC)
    async with listening(PRIVATE) as (inner, requests), listening(PUBLIC) as (port, _):
        inside = f"http://{PRIVATE}:{inner}/"
        for path in (DOCUMENTS, "/openapi-previews"):
            redirecting = {"url": f"http://{PUBLIC}:{port}/?to={inside}"}
            assert "public ones" in (await console.fails("POST", path, redirecting))["message"]
        operations = {"/a": {"get": {"operationId": "find", "summary": "Finds."}}}
        described = json.dumps({"openapi": "3.0.0", "servers": [{"url": inside}], "paths": operations})
        async with serving({"/": described}) as (url, _):
            wanted = {"url": url, "service": "shop", "operations": ["find"]}
            assert "public ones" in (await console.fails("POST", "/openapi-imports", wanted))["message"]

    assert requests == []


@pytest.mark.slow
async def test_the_operator_adds_their_own_servers_in_the_console(console, desk_url):
    async with console.page("/tools/servers") as page:
        await page.get_by_role("button", name="Add a server").first.click()
        dialog = page.get_by_role("dialog")
        await dialog.get_by_role("textbox", name="Name").fill("desk")
        await dialog.get_by_role("textbox", name="URL").fill(desk_url)
        await dialog.locator("button[type=submit]").click()
        await expect(page.get_by_text("echo").first).to_be_visible()

        await page.goto("/agent/models")
        await page.get_by_role("button", name="Change").first.click()
        await dialog.get_by_role("textbox", name="URL").fill(own_model(console)["url"])
        await dialog.locator("button[type=submit]").click()
        await expect(dialog).to_be_hidden()

    async with console.scope() as scope:
        assert sum(one.primary.own_network for one in (await agents.find(scope)).models.values()) == 1
