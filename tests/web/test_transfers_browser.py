"""A real browser takes a call, and listens to one, in real rooms with the real worker."""

import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.rig.console import HOSTILE, console_of
from tests.rig.models import Calls
from tests.rig.phone import phone_of
from tests.rig.tools import everything_stored
from tests.rig.transfers import SAID, ask_for_sam, hum, outcomes, seconds_of
from tests.rig.waiting import eventually
from tests.web.test_playground_browser import ENERGY, NOTE_CONNECTIONS, button
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.language.phrases import ENGLISH
from voice_agent.runtime import audio

COUNT_TONES = """window.tones = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (...given) { tones += 1; start.apply(this, given); };"""
# A browser would take a steady tone for noise, and remove it.
RAW_MICROPHONE = """const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = () =>
    open({audio: {noiseSuppression: false, echoCancellation: false, autoGainControl: false}});"""
OWNERS_PITCH = 2000


async def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=Path(folder) / f"{name}.png")


async def hears_the_caller(page, phone):
    before = await page.evaluate(ENERGY)

    async def heard():
        await phone.telephone.microphone.play(hum(3000))
        return await page.evaluate(ENERGY) > before + 0.02

    await eventually(heard)


def owner_is_heard(phone):
    return seconds_of(OWNERS_PITCH, phone.room_client.heard, level=2000) > 0.3


@pytest.mark.timeout(400)
async def test_the_console_rings_on_any_page_answers_takes_a_call_and_listens_in(site, tmp_path):
    audio.write_wav(wav := tmp_path / "microphone.wav", hum(OWNERS_PITCH), SAMPLE_RATE)
    put_through = Calls("transfer_call", {"to": "Sam", "name": "Okapi Jones", "reason": HOSTILE})
    async with (
        phone_of(site.home) as phone,
        console_of(site.home.variables["DATABASE_URL"], site.home.settings, phone.agent) as console,
        console.page(microphone=wav) as page,
    ):
        banner = page.get_by_role("region", name="Live call")
        await page.add_init_script(f"{NOTE_CONNECTIONS}{COUNT_TONES}{RAW_MICROPHONE}")
        await page.goto("/calls/lines")
        await button(page, "Putting through").click()
        await button(page, "Add a list").click()
        await page.get_by_label("Whom callers ask for").fill("Sam")
        await page.get_by_label("Let me listen in and take over").check()
        await picture(page, "transfer-lists")
        await button(page, "Save").click()
        await expect(page.get_by_text("Sam: console")).to_be_visible()

        await phone.call()
        await ask_for_sam(phone, put_through)
        await expect(banner).to_contain_text(f"Gives their name as “Okapi Jones”About: “{HOSTILE}”")
        await eventually(lambda: page.evaluate("tones"))
        await eventually(lambda: page.evaluate(f"async () => await ({ENERGY})() > 0.02"))
        await button(page, "Pass on an answer").click()
        await page.get_by_label("Answer to pass on").fill("The quokka is ready")
        await picture(page, "transfer-ringing")
        await page.keyboard.press("Enter")
        await eventually(lambda: ENGLISH.passing_on.format(wording="The quokka is ready.") in phone.heard)
        await expect(banner).to_have_count(0)
        await phone.answered()

        await ask_for_sam(phone, put_through)
        await expect(banner).to_contain_text("Okapi Jones")
        await button(page, "Accept").click()
        await expect(banner).to_contain_text("Talking with")
        await page.get_by_role("link", name="Talking with").click()
        await hears_the_caller(page, phone)
        await eventually(lambda: owner_is_heard(phone))
        await expect(page.get_by_text("Took the call")).to_be_visible()
        await picture(page, "transfer-talking")
        await button(page, "End call").click()
        stored = await phone.dropped()
        assert (stored.end_reason, outcomes(stored)) == (
            "transferred",
            [("console", "replied"), ("console", "accepted")],
        )
        everything = await everything_stored(phone.database)
        assert not [word for word in ("Okapi", "quokka") if word in everything]

        await console.ask("PATCH", f"/lines/{phone.line.id}", {"consent": "ask"})
        await phone.call()
        await phone.press("1")
        await page.goto(f"/calls/conversations/{(await phone.latest()).session_id}")
        await button(page, "Listen").click()
        await expect(banner).to_contain_text("They cannot hear you.")
        await hears_the_caller(page, phone)
        before = await page.evaluate(ENERGY)
        await phone.say(
            "When are you open?", "We are open from nine until five on every working day of the week."
        )
        assert await page.evaluate(ENERGY) > before + 0.08
        await picture(page, "transfer-listening")
        assert not owner_is_heard(phone)
        await button(page, "Take over").click()
        await expect(banner).to_contain_text("Talking with")
        await eventually(lambda: owner_is_heard(phone) and SAID.taken_over in phone.heard)
        assert outcomes(await phone.hang_up()) == [("console", "took_over")]
        await expect(banner).to_have_count(0)
