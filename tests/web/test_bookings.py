"""Hours, services, calendars and bookings through the API, the console and the owner's tool."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import aiohttp
import pytest
import vobject
from playwright.async_api import expect

from knowledge import accounts, lines
from policy.channels import Channel
from tests.rig.radicale import PASSWORD, USER, Radicale
from tests.web.sample_data.bookings import populate
from voice_agent.runtime import addresses
from voice_agent.tools.builtin import bookings as tool

DAY = str(datetime.now(UTC).date() + timedelta(days=3))


@pytest.fixture
async def line(console):
    async with console.scope() as scope:
        sealed = addresses.vault(console.settings).seal("{}")
        return await lines.put(scope, console.agent.id, "+12025550100", lines.Options(), sealed)


async def fetched(url):
    async with aiohttp.ClientSession() as http, http.get(url) as answer:
        return answer.status, await answer.text()


async def test_a_booking_is_made_once_appears_in_the_feed_and_is_named_when_its_day_is_closed(console, line):
    own = f"/lines/{line.id}"
    await console.ask("PATCH", f"{own}/hours", {"weekly": "daily 9-10", "time_zone": "tokyo"})
    await console.ask("POST", f"{own}/services", {"name": "Cut", "minutes": 45})
    free = await console.ask("GET", f"{own}/slots", first=DAY, days=1)
    assert free["starts"] == [f"{DAY}T09:00:00+09:00", f"{DAY}T09:15:00+09:00"]

    wanted = {"start": free["starts"][0], "name": "Ann", "number": "202 555 0143"}
    booking, again = [await console.ask("POST", f"{own}/bookings", wanted) for _ in range(2)]
    assert (booking == again, booking["number"]) == (True, "+12025550143")
    assert "taken" in str(await console.fails("POST", f"{own}/bookings", wanted | {"name": "Bo"}))
    closed = await console.ask("PATCH", f"{own}/hours", {"add_exceptions": {DAY: "closed"}})
    assert booking["reference"] in closed["remarks"][0]
    opened = await console.ask("PATCH", f"{own}/hours", {"add_exceptions": {DAY: "9-12"}})
    assert opened["remarks"] == [f"This replaces the exception for {DAY}: closed."]
    unread = await console.fails("PATCH", f"{own}/hours", {"add_exceptions": {DAY: "holiday"}})
    assert unread["remedy"] == "Write '9-12, 14-16' or 'closed'."

    feed = f"/calendars/{booking['calendar_id']}/feed"
    old, new = [(await console.ask("POST", feed))["url"] for _ in range(2)]
    assert (await fetched(old))[0] == 404
    assert vobject.readOne((await fetched(new))[1]).vevent.summary.value == "Cut: Ann"
    await console.ask("POST", f"/bookings/{booking['id']}/cancel")
    assert "VEVENT" not in (await fetched(new))[1]
    await console.ask("DELETE", feed)
    assert (await fetched(new))[0] == 404


async def test_the_api_connects_no_public_calendar_without_tls(console, internet, tmp_path):
    [main] = (await console.ask("GET", "/calendars"))["items"]
    with Radicale(tmp_path) as radicale:
        given = {"url": radicale.url, "username": USER, "password": PASSWORD}
        assert "without TLS" in str(await console.fails("PUT", f"/calendars/{main['id']}/connection", given))
        assert radicale.requests == []


async def test_the_owner_asks_about_bookings_and_no_caller_can(console):
    await populate(console)
    async with console.scope() as scope:
        account = await accounts.current(scope)
    [(facts, listing)] = tool.TOOLS

    async def asked(channel=Channel.OWNER_TEXT, **given):
        return await listing.run(
            SimpleNamespace(account=account, scope=console.scope, channel=channel, note_read=list), given
        )

    week = await asked()
    assert all(part in week for part in (": 3.", "Maya Lindqvist", "filling"))
    assert ": 1." in await asked(name="tomás")
    assert "filling" not in await asked(Channel.OWNER_PHONE)
    assert "no bookings" in await asked(day="2020-01-01")
    for channel, offered in ((Channel.OWNER_TEXT, True), (Channel.PHONE_VERIFIED, False)):
        assert (facts.name in {one.name for one in (await console.tools.policy(channel)).tools}) == offered


@pytest.mark.slow
async def test_hours_a_service_and_a_booking_are_made_in_the_console(console, line):
    async with console.page("/bookings/hours") as page:
        for hours, shown in (("daily 9-5", "may mean 09:00-17:00"), ("daily 9am-5pm", "Saved")):
            await page.get_by_label("Weekly hours").fill(hours)
            await page.get_by_role("button", name="Save").click()
            await expect(page.get_by_role("main")).to_contain_text(shown)

        await page.get_by_role("link", name="Services").click()
        await page.get_by_role("button", name="Add a service").click()
        await page.get_by_label("Name").fill("Cut")
        await page.get_by_role("button", name="Save service").click()
        await expect(page.get_by_role("heading", name="Cut")).to_be_visible()

        await page.get_by_role("link", name="Appointments").click()
        await page.get_by_role("button", name="Add a booking").click()
        await page.get_by_label("Name").fill("Ann")
        for clock, submit, following in (("9:30", "Book", "Move"), ("10:15", "Move booking", "Cancel")):
            await page.get_by_label("Day", exact=True).fill(DAY)
            await page.get_by_role("button", name=clock).click()
            await page.get_by_role("button", name=submit, exact=True).click()
            await expect(page.get_by_role("heading", name=clock)).to_be_visible()
            await page.get_by_role("button", name=following, exact=True).click()
        await page.get_by_role("button", name="Cancel booking").click()
        await expect(page.get_by_text("No bookings")).to_be_visible()
