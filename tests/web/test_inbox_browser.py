"""The inbox in a real browser, for an owner and for staff."""

import re

import pytest
from playwright.async_api import expect

from knowledge import credentials, inbox, lines
from tests.rig.browsers import tap
from tests.rig.call_backs import left_message, staff_of
from tests.rig.console import HOSTILE, console_of, sidebar
from tests.rig.phone import phone_of, unused_number
from tests.rig.transfers import hum
from tests.rig.waiting import eventually
from tests.web.sample_data import answers, bookings, calls
from tests.web.test_pages import UNNAMED
from tests.web.test_playground_browser import NOTE_CONNECTIONS
from tests.web.test_transfers_browser import (
    OWNERS_PITCH,
    RAW_MICROPHONE,
    hears_the_caller,
    owner_is_heard,
    picture,
)
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.client.telephone import FarEnd
from voice_agent.runtime import addresses, audio

TOO_SMALL = """() => [...document.querySelectorAll('button, select, .button, .nav-item, .inbox-list a')]
    .filter(e => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.outerHTML)"""
BLOCK_MICROPHONE = """() => { navigator.mediaDevices.getUserMedia = () =>
    Promise.reject(new DOMException("Permission denied", "NotAllowedError")) }"""
POST_STATUS = """async path =>
    (await fetch(path, {method: "POST", headers: {"Voice-Agent-Browser": localStorage["browser-key"]}})).status"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def rows_of(page):
    return page.get_by_role("region", name="Items").get_by_role("listitem")


def refusals_of(page):
    refused = []
    page.on("response", lambda response: response.status in (401, 403, 404) and refused.append(response.url))
    return refused


async def invitation(console, line):
    async with console.scope() as scope:
        sam = await staff_of(scope, line)
        issued = await credentials.issue(
            scope, line.account_id, credentials.Kind.LINK, "Invitation", 600, member_id=sam.member_id
        )
    return f"{console.url}/sign-in?invited#{issued.secret}"


async def fits_a_thumb(page, name):
    await picture(page, name)
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360
    assert await page.evaluate(TOO_SMALL) == []
    assert await page.evaluate(UNNAMED) == []


@pytest.mark.timeout(300)
async def test_a_staff_member_signs_in_at_a_phones_width_rings_one_back_and_marks_it_done(site, tmp_path):
    audio.write_wav(wav := tmp_path / "microphone.wav", hum(OWNERS_PITCH), SAMPLE_RATE)
    async with (
        phone_of(site.home) as phone,
        console_of(site.home.variables["DATABASE_URL"], site.home.settings, phone.agent) as console,
        console.page(microphone=wav, link=await invitation(console, phone.line), phone=True) as page,
    ):
        refused, banner = refusals_of(page), page.get_by_role("region", name="Call back")
        history = page.get_by_role("list", name="History")
        await page.evaluate(f"() => {{ {NOTE_CONNECTIONS}{RAW_MICROPHONE} }}")
        await tap(button(page, "Sign in"))
        await expect(page.get_by_text("Nothing to do")).to_be_visible()
        await phone.add_contact()
        async with phone.scope() as scope:
            item = await left_message(scope, phone.line)
        await tap(rows_of(page).get_by_role("link"))

        await tap(button(page, "Call back"))
        await phone.answer(FarEnd.BUSY)
        await expect(banner).to_contain_text("Ann was not reachedThe number was busy.")
        await tap(button(page, "Call back"))
        await expect(banner).to_contain_text("Ringing Ann")
        await fits_a_thumb(page, "inbox-ringing")
        await phone.answer()
        await expect(banner).to_contain_text("Talking with Ann")
        await hears_the_caller(page, phone)
        await eventually(lambda: owner_is_heard(phone))
        await fits_a_thumb(page, "inbox-talking")
        await tap(button(page, "End call"))
        stored = await phone.dropped()
        await expect(history).to_contain_text(re.compile(r"Sam called backAnswered, 0:\d\d.*was busy"))
        await tap(button(page, "Done"))
        await expect(history).to_contain_text("Sam marked it as done")
        await fits_a_thumb(page, "inbox-done")
        await tap(page.get_by_role("link", name="All items"))
        await expect(page.get_by_text("Nothing to do")).to_be_visible()

        async with phone.scope() as scope:
            item = await inbox.get(scope, item.id)
        assert (item.state, item.assignee, item.finished_by) == ("done", "Sam", "Sam")
        assert (stored.call.status, stored.turns, phone.models.asked) == ("completed", [], [])
        assert refused == []


@pytest.mark.slow
async def test_staff_get_the_inbox_and_the_calendar_of_their_line_and_are_told_why_a_call_fails(console):
    await bookings.populate(console)
    async with console.scope() as scope:
        [other, *_] = await lines.every(scope)
        options = lines.Options(
            trunk=lines.Trunk(allowed_addresses=("192.0.2.0/24",)), booking=other.options.booking
        )
        sealed = addresses.vault(console.settings).seal("{}")
        line = await lines.put(scope, console.agent.id, unused_number(), options, sealed)
        not_theirs = await left_message(scope, other, "For another line.")
        await left_message(scope, line, HOSTILE, number=None)
        await left_message(scope, line)

    async with console.page(link=await invitation(console, line), phone=True) as page:
        refused, banner = refusals_of(page), page.get_by_role("region", name="Call back")
        await tap(button(page, "Sign in"))
        await expect(rows_of(page)).to_contain_text(["about the invoice", HOSTILE])
        await expect(rows_of(page)).to_have_count(2)
        await fits_a_thumb(page, "inbox-staff")

        await tap(rows_of(page).get_by_role("button"))
        await expect(banner).to_contain_text("only takes calls")
        await expect(banner.get_by_role("link", name="Dial")).to_have_attribute("href", "tel:+12025550143")
        await page.evaluate(BLOCK_MICROPHONE)
        await tap(rows_of(page).get_by_role("button"))
        await expect(banner).to_contain_text("The microphone is blocked. Nothing was dialled.")
        await fits_a_thumb(page, "inbox-refused")
        await tap(page.get_by_role("link", name="Withheld number"))
        await expect(page.get_by_text("cannot be called back")).to_be_visible()
        await expect(button(page, "Call back")).to_have_count(0)

        areas = (await sidebar(page)).get_by_role("navigation", name="Main").get_by_role("link")
        await expect(areas).to_have_text([re.compile(r"Inbox\s*2"), "Calendar"])
        await tap(areas.last)
        await expect(button(page, "Add a booking")).to_be_visible()
        await page.goto("/settings/keys")
        await expect(page.get_by_text("There is no such page")).to_be_visible()
        assert refused == []
        assert await page.evaluate(POST_STATUS, f"/api/inbox/{not_theirs.id}/call") == 404


@pytest.mark.slow
async def test_an_owner_opens_on_the_inbox_and_works_it(console):
    made, _ = await calls.populate(console)
    await answers.populate(console)
    async with console.scope() as scope:
        await staff_of(scope, await lines.get(scope, made["line_id"]), "Kim")

    async with console.page("/") as page:
        # At a phone's width, the list is hidden while an item is open.
        rows, history = page.locator(".inbox-list > li"), page.get_by_role("list", name="History")
        item = page.get_by_role("region", name="Item", exact=True)
        await rows.filter(has_text="Dr Patel").get_by_role("link").click()
        await expect(history).to_contain_text("Owner opened it")
        await page.get_by_role("switch", name="Urgent").click()
        await expect(rows.first).to_contain_text("Dr Patel")
        await page.get_by_label("Assigned to").select_option(label="Kim")
        await page.get_by_label("Note").fill(HOSTILE)
        lost = console.network.lose_answers("/notes", 1)
        async with page.expect_response(re.compile("/notes$")):
            await button(page, "Add note").click()
        await expect(history).to_contain_text(HOSTILE)
        await expect(rows.first).to_contain_text("Kim · 1 note")
        await expect(page.get_by_label("Note", exact=True)).to_have_value("")
        assert lost == [200]
        await picture(page, "inbox-owner")

        await button(page, "Done").click()
        await expect(rows.filter(has_text="Dr Patel")).to_have_count(0)
        await button(page, "Reopen").click()
        await expect(item.get_by_text("New", exact=True)).to_be_visible()
        await button(page, "Done").click()
        await expect(button(page, "Reopen")).to_be_visible()
        await page.get_by_role("link", name="All items").click()
        await page.get_by_label("Show").select_option("Done")
        await expect(rows).to_contain_text(["Dr Patel"])
        await page.get_by_label("Kind").select_option("Question")
        await button(page, "Show what is to do").click()
        await expect(page.get_by_label("Kind")).to_have_value("")

        await page.get_by_label("Kind").select_option("Question")
        await expect(rows).to_have_count(1)
        await rows.get_by_role("link").click()
        await button(item, "Answer").first.click()
        await page.get_by_label("Your answer").fill("We sell gift vouchers at the desk.")
        await button(page, "Save answer").click()
        await expect(button(item, "Dismiss")).to_have_count(1)
        await picture(page, "inbox-question")
        await button(item, "Dismiss").click()
        await expect(history).to_contain_text("Owner settled the question")
        await expect(rows).to_have_count(0)
