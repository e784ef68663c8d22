"""What is typed or ticked in the console is not lost, and is not done twice."""

import asyncio
import re

import pytest
from playwright.async_api import expect
from pydantic import SecretStr

from tests.rig.browsers import second_click
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.rig.models import Calls
from tests.rig.waiting import eventually

STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}])"
SCHEDULE = {"brief": "Read the news.", "times": {"every": "1h"}}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


class Held:
    """Changes wait here until they are let go, as on a slow network."""

    def __init__(self):
        self.go = asyncio.Event()

    async def request(self, route):
        if route.request.method != "GET":
            await self.go.wait()
        await route.fallback()


@pytest.mark.slow
async def test_a_form_survives_escape_and_leaving_the_page_but_keeps_no_key_and_is_one_accounts(console):
    other = await console.of(await new_agent(console.database, console.models))
    async with console.page("/operations/runs") as page:
        dialog, task = page.get_by_role("dialog"), page.get_by_label("What to do")
        await button(page, "Start a task").first.click()
        await page.keyboard.press("Escape")
        await expect(dialog).to_have_count(0)
        await button(page, "Start a task").first.click()
        await task.fill("Find the news.")
        await page.mouse.click(2, 2)
        for _ in range(3):
            await page.keyboard.press("Escape")
        await button(page, "Keep editing").click()
        await expect(task).to_have_value("Find the news.")

        await page.goto("/tools/servers")
        await button(page, "Add a server").first.click()
        await dialog.get_by_label("Name", exact=True).fill("wiki")
        await dialog.get_by_label("URL", exact=True).fill("http://127.0.0.1/hush-url")
        await dialog.get_by_label("Token or key").fill("hush-key")
        await dialog.get_by_text("Headers and transport").click()
        await button(page, "Add a header").click()
        await dialog.get_by_label("Name of the header").fill("X-Team")
        await dialog.get_by_label("Value of the header").fill("hush-header")
        await dialog.get_by_label("Transport").select_option("sse")
        page.on("dialog", lambda asked: asked.accept())
        await page.reload()
        await button(page, "Add a server").first.click()
        for label, value in (("Name of the header", "X-Team"), ("Transport", "sse"), ("Token or key", "")):
            await expect(dialog.get_by_label(label)).to_have_value(value)
        stored = await page.evaluate(STORED)
        assert "wiki" in stored
        assert "hush" not in stored
        await button(page, "Cancel").click()
        assert "wiki" not in await page.evaluate(STORED)

        await page.goto("/settings/account")
        await page.get_by_label("Name", exact=True).fill("Half a na")
        await page.goto("/operations/chat")
        await page.get_by_label("Message", exact=True).fill("Not sent yet")

        for who, name, message in ((other, "Half a na", ""), (console, None, "Not sent yet")):
            await page.goto(await who.link())
            await page.wait_for_url(re.compile("/(?:inbox|setup)$"))
            await page.goto("/operations/chat")
            await expect(page.get_by_label("Message", exact=True)).to_have_value(message)
            await page.goto("/settings/account")
            box = expect(page.get_by_label("Name", exact=True))
            await (box.not_to_have_value(name) if name else box.to_have_value("Half a na"))

        await page.goto("/operations/runs")
        await button(page, "Start a task").first.click()
        await expect(task).to_have_value("Find the news.")
        await button(page, "Start").click()
        await expect(dialog).to_have_count(0)
        assert "Find the news" not in await page.evaluate(STORED)


@pytest.mark.slow
async def test_quick_changes_are_all_saved_no_box_is_cleared_and_a_double_click_acts_once(console):
    plan = "/agents/{agent}/plans/1"
    made = await console.ask("POST", "/agents/{agent}/plans", {"objective": "Move", "steps": list("ABCDE")})
    await console.ask("PATCH", plan, {"updated_at": made["updated_at"], "step": 1, "note": "Ask Ruth."})
    schedule = await console.ask("POST", "/agents/{agent}/schedules", SCHEDULE)
    line = await console.ask("POST", "/agents/{agent}/lines", {"number": "+12025550100"})
    screening = f"/lines/{line['line']['id']}/screening"
    before = await console.ask("GET", screening)

    async with console.page("/knowledge/plans/1") as page:
        held = Held()
        await page.route("**/api/**", held.request)
        for number in (1, 2, 3, 4, 5, 2):
            await page.get_by_label(f"Step {number} is done").click()
        box = page.get_by_label("New step")
        await box.press_sequentially("F\nG\nHal")
        held.go.set()
        await expect(page.get_by_text("7. G")).to_be_visible()
        await expect(box).to_have_value("Hal")

        async def all_ticked():
            steps = (await console.ask("GET", plan))["steps"]
            return [step["text"] for step in steps if step["status"] == "completed"] == list("ACDE")

        await eventually(all_ticked)
        assert (await console.ask("GET", plan))["steps"][0]["note"] == "Ask Ruth."

        await page.goto("/calls/screening")
        held.go.clear()
        await page.get_by_label("End silent calls").click()
        await second_click(page.get_by_label("End silent calls"))
        for _ in range(2):
            await page.get_by_label("End recorded sales calls").click()
        box = page.get_by_label("Add to: Refused numbers")
        await box.press_sequentially("+1 900*\nnonsense\n+1 901*\n+1 9")
        held.go.set()
        await expect(button(page, "Remove +1901*")).to_be_visible()
        await expect(page.get_by_text("This may not have been sent: nonsense")).to_be_visible()
        await expect(box).to_have_value("+1 9")

        async def all_saved():
            now = await console.ask("GET", screening)
            flipped = [name for name in ("end_silent_calls", "end_sales_calls") if now[name] != before[name]]
            return flipped == ["end_silent_calls"] and now["refused"] == ["+1900*", "+1901*"]

        await eventually(all_saved)

        await page.goto(f"/operations/schedules/{schedule['schedule']['id']}")
        sent = []
        page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
        await button(page, "Pause").click()
        await expect(button(page, "Resume")).not_to_have_attribute("aria-disabled", "true")
        # The second click of a double click, which comes after the server has answered the first.
        await second_click(button(page, "Resume"))
        await button(page, "Run now").click()
        await page.wait_for_url("**/runs/*")
        assert [re.search(r"/(\w+)(\?|$)", url)[1] for url in sent] == ["pause", "run"]


@pytest.mark.slow
async def test_a_message_and_a_run_whose_answers_are_lost_are_done_once(console):
    async with console.page("/operations/chat") as page:
        message, log = page.get_by_label("Message", exact=True), page.get_by_role("log")
        lost = console.network.lose_answers("/chats", 1)
        await message.press_sequentially("One.\nTwo.\nThr")
        await expect(log).to_contain_text("Two.")
        await expect(message).to_have_value("Thr")
        await expect(page.get_by_role("alert")).to_have_count(0)
        assert lost == [201]

        console.network.lose_answers("/messages", 3)
        await page.keyboard.type("ee.\n")
        await expect(page.get_by_role("alert")).to_contain_text("this may have been done")
        await page.reload()
        await expect(message).to_have_value("Three.")
        async with page.expect_response(lambda answer: answer.request.method == "POST"):
            await message.press("Enter")

        await page.goto("/operations/runs")
        console.network.lose_answers("/runs", 1)
        await button(page, "Start a task").first.click()
        await page.get_by_label("What to do").fill("Four.")
        await button(page, "Start").click()
        await page.wait_for_url("**/runs/*")

        # A request without a key is not repeated, and is not said to have failed either.
        await page.goto("/bookings/calendars")
        console.network.lose_answers("/calendars", 1)
        await button(page, "Add a calendar").click()
        await page.get_by_label("Name").fill("chair")
        await button(page, "Add calendar").click()
        await expect(page.get_by_role("alert")).to_contain_text("this may have been done")

    assert sorted(run.brief for run in await console.runs()) == ["Four.", "One.", "Three.", "Two."]
    assert len((await console.ask("GET", "/agents/{agent}/chats"))["items"]) == 1


@pytest.mark.slow
async def test_a_call_whose_answer_is_lost_is_placed_once_though_the_page_is_reloaded(work, livekit):
    server = {name.lower(): value for name, value in livekit.items()}
    server["livekit_api_secret"] = SecretStr(server["livekit_api_secret"])
    settings = work.settings.model_copy(update=server | {"quiet_hours": "off"})
    async with console_of(work.database.url, settings, work.agent) as console:
        await console.ask("POST", "/agents/{agent}/lines", {"number": "+12025550100"})
        async with console.page("/calls/conversations") as page:
            lost = console.network.lose_answers("/calls", 3)
            await button(page, "Place a call").first.click()
            await page.get_by_label("Contact or number").fill("+12025550143")
            await page.get_by_label("What the call is for").fill("Book a table.")
            await expect(page.get_by_role("dialog").get_by_label("From")).to_have_value("+12025550100")
            await button(page, "Call").click()
            await expect(page.get_by_role("alert")).to_contain_text("this may have been done")
            [first] = (await console.ask("GET", "/conversations"))["items"]
            await console.ask("POST", f"/calls/{first['session_id']}/hang-up")

            await page.reload()
            await button(page, "Place a call").first.click()
            await button(page, "Call").click()
            await page.wait_for_url(f"**/{first['session_id']}")
        assert lost == [201] * 3
        assert len((await console.ask("GET", "/conversations"))["items"]) == 1


async def test_requests_with_one_key_are_one_run_also_at_the_same_moment(console):
    async def twice(path, body=None, **query):
        one, other = await asyncio.gather(*(console.ask("POST", path, body, **query) for _ in range(2)))
        assert one["id"] == other["id"]
        return one["id"]

    chat = await twice("/agents/{agent}/chats", {"text": "One.", "key": "k"})
    await twice(f"/chats/{chat}/messages", {"text": "Two.", "key": "k"})
    schedule = await console.ask("POST", "/agents/{agent}/schedules", SCHEDULE)
    run = await twice(f"/schedules/{schedule['schedule']['id']}/run", key="k")
    await console.ask("POST", f"/runs/{run}/cancel")
    await twice(f"/runs/{run}/retry", key="k")

    assert len(await console.runs()) == 4


@pytest.mark.slow
async def test_a_repeated_yes_approves_nothing_more(console):
    console.models.replies.extend([Calls("remember", {"text": text}) for text in ("Tea.", "Cake.")])
    chat = await console.ask("POST", "/agents/{agent}/chats", {"text": "Remember tea and cake."})
    [run] = await console.runs()

    async with console.runner():
        for thing in ("Tea", "Cake"):
            asked = await console.until(run, lambda run, thing=thing: thing in (run.question or ""))
            yes = {"text": "Yes.", "key": "k", "answers": {"run_id": str(run.id), "question": asked.question}}
            await console.ask("POST", f"/chats/{chat['id']}/messages", yes)
        assert [one.question for one in await console.runs()] == [asked.question]
        await console.ask("POST", f"/chats/{chat['id']}/stop")
