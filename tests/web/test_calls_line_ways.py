"""Registrations and carriers, through the API and in the console."""

import json
import os
import uuid
from pathlib import Path

import pytest
from playwright.async_api import expect

from knowledge import line_states, lines
from knowledge.line_states import Problem
from telephony.registration.probe import prove
from tests.rig.carriers import Tunnel, Twilio
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.rig.registrar import Registrar
from tests.rig.tools import everything_stored
from tests.web.test_pages import UNNAMED
from voice_agent.services import line_connections, line_status

NUMBER = "+12025550100"
ADD = "/agents/{agent}/lines"


async def test_a_carriers_key_proves_a_number_that_another_account_has_and_is_never_shown(
    console, internet, tmp_path
):
    await console.ask("POST", ADD, {"number": NUMBER})
    async with Tunnel(tmp_path) as tunnel, Twilio(tunnel) as twilio:
        settings = console.settings.model_copy(update={"twilio_api_url": twilio.network.twilio_url})
        agent = await new_agent(console.database, console.models)
        carrier = {"name": "twilio", "account": twilio.account, "public_url": "https://public.test"}
        new = {"number": NUMBER, "carrier": carrier | {"password": twilio.secret}}
        async with console_of(console.database.url, settings, agent) as other:
            assert "does not have the number" in (await other.fails("POST", ADD, new))["message"]
            twilio.add_number(NUMBER, voice_url="https://old.test/in?key=tangerine")
            added = await other.ask("POST", ADD, new)
            path = f"/lines/{added['line']['id']}"

            assert added["line"]["options"]["carrier"]["public_only"] is True
            for url, said in (("https://private.test", "only public"), ("https://new.test", "carrier's key")):
                assert said in (await other.fails("PATCH", path, {"carrier": {"public_url": url}}))["message"]
            checked = await other.ask("POST", f"{path}/check")
            assert {one["part"]: one["state"] for one in checked["checks"]}["carrier"] == "ok"
            assert twilio.secret not in json.dumps([added, checked, await other.ask("GET", "/lines")])
            assert "tangerine" not in await everything_stored(console.database)
            assert "https://old.test/in again" in (await other.ask("DELETE", path))["remarks"][0]


async def test_a_saved_line_waits_for_a_running_gateway_and_says_that_the_trial_model_refuses_its_calls(
    database, home, agent, monkeypatch
):
    options = lines.Options(registration=lines.Registration(user="ann", host="public.test"))
    async with database.account(agent.account_id) as scope:
        line = await lines.put(scope, agent.id, NUMBER, options, b"")
    read, gateway = line_states.of_lines, uuid.uuid4()

    async def read_and_then_connect(*arguments):
        states = await read(*arguments)
        async with database.operator() as scope:
            await line_states.hold(scope, gateway, [line.id], 600)
            await line_states.report(scope, gateway, line, ready=True, problem=None)
        return states

    monkeypatch.setattr(line_states, "of_lines", read_and_then_connect)
    monkeypatch.setattr(line_status.processes, "find", lambda *_: True)
    state = (await line_status.after_saving(database, home.settings, line))[line.id]

    assert (state.status, state.problem.kind) == ("ready", "trial_model")


async def fits(page, name):
    assert await page.evaluate(UNNAMED) == []
    for width in (390, 1360):
        await page.set_viewport_size({"width": width, "height": 860})
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=Path(folder, f"line-{name}-{width}.png"))
        assert await page.evaluate(
            "[...document.querySelectorAll('html, dialog')].every(e => e.scrollWidth <= e.clientWidth)"
        )


@pytest.mark.slow
async def test_an_owner_adds_a_provider_in_the_console_and_sees_each_state_with_its_remedy(
    console, internet, tmp_path, monkeypatch
):
    async def on_loopback(program, registration, password):
        """The SIP client is another program, and does not know that `internet` counts loopback as public."""
        await prove(program, registration.model_copy(update={"public_only": False}), password)

    monkeypatch.setattr(line_connections, "prove", on_loopback)
    async with Registrar(tmp_path) as registrar, console.page("/calls/lines") as page:
        at = registrar.registration("agent")
        await page.get_by_role("button", name="Add a line").click()
        await fits(page, "ways")
        await page.get_by_role("button", name="Twilio").click()
        await expect(page.get_by_label("SIP address", exact=True)).to_have_count(0)
        await fits(page, "twilio")
        await page.get_by_label("Calls come through").select_option("registration")
        await expect(page.get_by_label("Auth token")).to_have_count(0)
        await page.get_by_label("Number", exact=True).fill(NUMBER)
        await page.get_by_label("SIP address", exact=True).fill(
            f"<sip:agent@{at.host}:{at.port};transport=udp>"
        )
        await page.get_by_label("Password", exact=True).fill("hunter2")
        await page.get_by_text("If your router or provider asks for more").click()
        await fits(page, "registration")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("The line is saved, but")).to_contain_text("password")
        await expect(page.get_by_text("No gateway", exact=True)).to_be_visible()
        await fits(page, "warning")

        await page.get_by_role("button", name="Edit").click()
        await expect(page.get_by_label("Password", exact=True)).to_have_value("")
        await page.get_by_label("Password", exact=True).fill(registrar.password)
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("accepts the account")).to_be_visible()

        [line], gateway = await lines.of_all_accounts(console.database), uuid.uuid4()
        for badge, kind, audio in (
            ("Wrong password", "password", None),
            ("Not registered", "unreachable", None),
            ("Registered", None, None),
            ("One-way audio", None, "one_way_audio"),
        ):
            problem, of_audio = (
                k and Problem(kind=k, cause="It fails.", remedy=f"Mend {k}.") for k in (kind, audio)
            )
            async with console.database.operator() as scope:
                await line_states.hold(scope, gateway, [line.id], 600)
                await line_states.report(scope, gateway, line, ready=not problem, problem=problem)
                await line_states.report_audio(scope, line, of_audio)
            await expect(page.get_by_text(badge, exact=True)).to_be_visible()
            await expect(page.get_by_text(f"Mend {kind or audio}.")).to_have_count(int(bool(kind or audio)))
        await fits(page, "state")
