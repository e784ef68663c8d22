"""The operator's own account may name a model server or an MCP server on its own network. Nobody else may."""

import pytest
from playwright.async_api import expect

from knowledge import agents, lines
from knowledge.model_choices import Stage
from policy.public_addresses import on_own_network
from tests.rig.fixtures import new_agent
from voice_agent.runtime import addresses

MODEL = "/agents/{agent}/models/llm"


@pytest.fixture(autouse=True)
def _nothing_is_public(internet):
    internet.public.clear()


def own_model(console):
    choice = console.models.choice()
    return {"provider": "compatible", "model": choice.model, "url": choice.url}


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
