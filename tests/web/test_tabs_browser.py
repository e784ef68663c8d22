"""Several tabs of one browser: none undoes another's change, or acts for another's account or agent."""

import re

import pytest
from playwright.async_api import expect

from tests.rig.console import choose_agent, press_in_sidebar
from tests.rig.fixtures import new_agent

pytestmark = pytest.mark.slow


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def save_again_with_my_changes(page, field, typed):
    await field.fill(typed)
    await button(page, "Save").first.click()
    await expect(page.get_by_role("alert")).to_contain_text("was changed elsewhere")
    await expect(field).to_have_value(typed)
    await button(page, "Keep my changes").click()
    await expect(page.get_by_role("alert")).to_have_count(0)
    async with page.expect_response(lambda answer: answer.request.method == "PATCH") as saved:
        await button(page, "Save").first.click()
    assert (await saved.value).ok


async def test_a_stale_form_keeps_what_was_typed_and_adds_it_to_the_newer_record(console):
    await console.ask("POST", "/agents/{agent}/lines", {"number": "+12025550100", "consent": "ask"})
    task = {"brief": "Water the plants", "times": {"cron": "0 9 * * *"}}
    schedule = (
        f"/schedules/{(await console.ask('POST', '/agents/{agent}/schedules', task))['schedule']['id']}"
    )
    async with console.page("/calls/lines") as page:
        other = await page.context.new_page()
        await other.goto("/calls/lines")
        for tab in (page, other):
            await button(tab, "Edit").click()
        await other.get_by_role("dialog").get_by_label("Consent").select_option(label="Store no words")
        await button(other, "Save").click()
        await expect(other.get_by_role("dialog")).to_have_count(0)
        await other.close()
        await save_again_with_my_changes(page, page.get_by_role("dialog").get_by_label("Greeting"), "Ahoy.")
        [line] = (await console.ask("GET", "/lines"))["items"]
        assert (line["options"]["consent"], line["options"]["greeting"]) == ("off", "Ahoy.")

        await page.goto(f"/operations{schedule}")
        await button(page, "Edit").click()
        await console.ask("PATCH", schedule, {"brief": "Feed the cat"})
        await save_again_with_my_changes(
            page, page.get_by_role("dialog").get_by_label("Name").first, "Mornings"
        )
        stored = (await console.ask("GET", schedule))["schedule"]
        assert (stored["name"], stored["brief"]) == ("Mornings", "Feed the cat")

        await page.goto("/agent/overview")
        greeting = page.get_by_label("Greeting")
        await greeting.fill("Mine.")
        await console.ask("PATCH", "/agents/{agent}", {"greeting": "Theirs."})
        await button(page, "Save").click()
        await expect(page.get_by_role("alert")).to_contain_text("It is now “Theirs.”")
        await button(page, "Discard my changes").click()
        await expect(greeting).to_have_value("Theirs.")
        await greeting.fill("Mine.")
        await console.ask("PATCH", "/agents/{agent}", {"greeting": "Theirs again."})
        await save_again_with_my_changes(page, greeting, "Mine, after all.")
        assert (await console.ask("GET", "/agents/{agent}"))["greeting"] == "Mine, after all."


async def test_each_tab_keeps_the_agent_of_its_address(console):
    second = await console.ask("POST", "/agents", {"name": "Second"})
    first_at, second_at = (f"/agents/{id_}" for id_ in (console.agent.id, second["id"]))
    async with console.page("/agent/overview") as page:
        name = page.get_by_label("Name", exact=True)
        await expect(name).to_have_value(console.agent.name)
        await expect(page).to_have_url(f"{first_at}/agent/overview")
        other = await page.context.new_page()
        await other.goto(page.url)

        await choose_agent(page, "Second")
        await expect(name).to_have_value("Second")
        await other.reload()
        await expect(other.get_by_label("Name", exact=True)).to_have_value(console.agent.name)
        await other.close()

        await page.get_by_role("link", name="Models", exact=True).click()
        await expect(page).to_have_url(f"{second_at}/agent/models")
        await page.go_back()
        await expect(name).to_have_value("Second")
        await page.go_back()
        await expect(name).to_have_value(console.agent.name)

        await page.goto("/calls/contacts?q=ana#list")
        await expect(page).to_have_url(f"{first_at}/calls/contacts?q=ana#list")
        await page.goto("/agents/0/knowledge/memories")
        await expect(page.get_by_text("This account has no such agent")).to_be_visible()


async def test_a_tab_neither_saves_to_the_next_account_nor_keeps_anything_of_the_last(console):
    second = await console.of(await new_agent(console.database))
    async with console.page("/settings/keys") as page:
        await button(page, "Add a key").click()
        await page.get_by_role("dialog").get_by_label("Name").fill("openai")
        await page.get_by_role("dialog").get_by_label("Key", exact=True).fill("sk-made-up")
        # With no page of its own, so that nothing tells the first tab.
        link = (await second.link()).partition("#")[2]
        assert (await page.context.request.post("/api/sign-in", data={"link": link})).ok
        await button(page, "Store").click()
        await expect(page.get_by_role("heading", name="Another sign-in has replaced")).to_be_visible()
        for one in (console, second):
            assert not [key for key in (await one.ask("GET", "/keys"))["items"] if key["source"] == "stored"]

        await page.get_by_role("button", name="Go on to").click()
        await page.wait_for_url(re.compile("/(?:inbox|setup)$"))
        await second.ask("POST", "/contacts", {"name": "Ana Secret", "numbers": ["+12025550143"]})
        other = await page.context.new_page()
        await other.goto("/calls/contacts")
        await expect(other.get_by_text("Ana Secret")).to_be_visible()
        await other.evaluate("sessionStorage.setItem('playground', 'Ana Secret')")
        await press_in_sidebar(page, "Sign out")
        await expect(other.get_by_role("heading", name="Sign in", exact=True)).to_be_visible()

        await page.goto(await console.link())
        await expect(other.get_by_role("heading", name="Another sign-in has replaced")).to_be_visible()
        assert await other.evaluate("sessionStorage.length") == 0
        await expect(other.get_by_text("Ana Secret")).to_have_count(0)
