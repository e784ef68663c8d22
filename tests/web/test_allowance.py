"""An account's own view of its use of the operator's keys."""

import pytest
from playwright.async_api import expect

from knowledge import key_grants
from policy.allowance import Amount
from tests.rig.fixtures import new_agent


async def test_an_account_sees_its_own_allowance_and_cannot_make_itself_the_operator(console):
    guest = await console.of(await new_agent(console.database))
    await key_grants.spend(console.database, guest.agent.account_id, Amount(5, 2))

    refused = await guest.fails("PATCH", "/account", {"is_operator": True})
    mine, hers = [await one.ask("GET", "/allowance") for one in (console, guest)]

    assert refused["code"] == "invalid"
    assert (mine["is_operator"], mine["cap"], mine["used"]["tokens"]) == (True, None, 0)
    assert (hers["is_operator"], hers["used"]) == (False, {"tokens": 5, "speech_minutes": 2})
    assert hers["cap"] == {"tokens": 1_000_000, "speech_minutes": 120}


@pytest.mark.slow
async def test_the_console_shows_the_allowance_or_how_to_get_one(console):
    guest = await console.of(await new_agent(console.database, granted=False))
    async with guest.page("/settings/keys") as page:
        await expect(page.get_by_text("voice-agent key grant")).to_be_visible()

        await key_grants.grant(console.database, guest.agent.account_id)
        await key_grants.spend(console.database, guest.agent.account_id, Amount(850_000, 12.5))
        await page.reload()

        await expect(page.get_by_text("Nearly used")).to_have_count(1)
        await expect(page.get_by_text("12.5 of 120")).to_be_visible()
