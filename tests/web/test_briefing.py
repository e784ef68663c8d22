import pytest
from playwright.async_api import expect

from knowledge import accounts, owner_phone
from tests.rig.notifications import Office

MINE, HOSTILE = "+12025550177", "<img src=x onerror=alert(1)> got out."


async def office_of(console):
    office = Office(console.database, console.settings, console.agent)
    await office.add_line()
    await office.called(HOSTILE)
    async with office.scope() as scope:
        await owner_phone.set_pin(scope, "48151623")
        account = await accounts.current(scope)
    await accounts.change(console.database, account, phone_number=MINE)
    return office


async def test_the_api_gives_the_briefing_in_a_language_and_schedules_it_as_a_task(console):
    await office_of(console)

    found = await console.ask("GET", "/agents/{agent}/briefing", language="nl")
    body = {"brief": found["request"], "times": {"cron": "30 7 * * *"}, "call": {"to": "me"}}
    made = await console.ask("POST", "/agents/{agent}/schedules", body)

    assert ("Open in uw inbox: 1." in found["text"], HOSTILE in found["text"]) == (True, True)
    assert (made["briefing"], made["schedule"]["call"]["task"]) == (True, True)
    assert "Choose from" in str(await console.fails("GET", "/agents/{agent}/briefing", language="xx"))


@pytest.mark.slow
async def test_the_console_shows_callers_words_as_text_and_schedules_a_call(console):
    await office_of(console)
    async with console.page() as page:
        await page.goto("/operations/briefing")
        await expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
        await page.get_by_role("button", name="Schedule a briefing").click()
        await page.get_by_label("Ring me with it").click()
        await page.get_by_role("button", name="Schedule", exact=True).click()
        await expect(page.get_by_text("By call ·")).to_be_visible()

    [made] = [one["schedule"] for one in (await console.ask("GET", "/schedules"))["items"]]
    assert (made["timing"]["cron"], made["call"]["number"], made["call"]["task"]) == (
        "30 7 * * mon-fri",
        MINE,
        True,
    )
