"""A real browser in a real room, with the real worker."""

import re

import numpy as np
from livekit import api
from playwright.async_api import expect

from knowledge import memories, sessions
from knowledge.journal import transcripts
from policy.capacity import Full
from tests.rig import models as scripted
from tests.rig.console import HOSTILE, console_of
from tests.rig.fixtures import owner_of
from tests.rig.models import Calls
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.conversation import unserved
from voice_agent.runtime import audio

NOTE_CONNECTIONS = """window.connections = [];
window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(...given) { super(...given); connections.push(this); }
};"""
# Of all the audio that the page has received and played so far. A second of the scripted voice has about 0.06.
ENERGY = """async () => {
    const reports = await Promise.all(connections.map(one => one.getStats()));
    const received = reports.flatMap(one => [...one.values()]).filter(one => one.type == 'inbound-rtp');
    const plays = [...document.querySelectorAll('audio')].some(one => !one.paused && !one.muted);
    return plays ? received.reduce((sum, one) => sum + (one.totalAudioEnergy ?? 0), 0) : 0;
}"""
NO_MICROPHONE = """() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'));
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def send(page, text):
    await page.get_by_label("Message").fill(text)
    await page.keyboard.press("Enter")


async def sounded(page):
    return await page.evaluate(ENERGY) > 0.02


async def at_rest(page):
    await expect(page.get_by_text("Listening", exact=True)).to_be_visible()


async def test_the_owner_is_heard_hears_the_agent_and_approves_a_tool_call(site, owner, tmp_path):
    models, wav = owner.models, tmp_path / "microphone.wav"
    # The browser plays it over and over. Only the first time has words for the scripted transcriber.
    audio.write_wav(wav, np.concatenate([np.zeros(4 * SAMPLE_RATE, np.int16), SPEECH]), SAMPLE_RATE)
    async with owner.scope() as scope:
        await memories.add(scope, owner.agent, f"My dentist is Dr Okafor. {HOSTILE}")
    models.transcripts.append("Who is my dentist?")
    models.replies.append("Your dentist is Dr Okafor.")

    async with (
        console_of(site.home.variables["DATABASE_URL"], site.home.settings, owner.agent) as console,
        console.page(microphone=wav) as page,
    ):
        log = page.get_by_role("log")
        await page.add_init_script(NOTE_CONNECTIONS)
        await page.reload()
        await button(page, "Start talking").click()
        await expect(log).to_contain_text("You: Who is my dentist?")
        await button(page, "Mute").click()
        await expect(log).to_contain_text(f"Recalled My dentist is Dr Okafor. {HOSTILE}")
        await expect(log.get_by_role("img", name=re.compile(r"Hearing \d.*Thinking \d"))).to_be_visible()
        await expect(log.get_by_text("Your dentist is Dr Okafor.")).to_have_count(1)
        await eventually(lambda: sounded(page))

        models.replies.extend([Calls("remember", {"text": "The check-up is in March."}), "It is noted."])
        await send(page, "Remember that the check-up is in March.")
        await button(page, "Approve").click()
        await expect(log).to_contain_text("It is noted.")
        await expect(log.get_by_role("group").filter(has_text="remember")).to_contain_text("OK")
        await at_rest(page)

        await button(page, "Hang up").click()
        await expect(page.get_by_text("You hung up")).to_be_visible()
        await expect(log).to_contain_text("It is noted.")
        async with owner.scope() as scope:
            [session] = await transcripts.recent(scope)
            assert await memories.with_text(scope, owner.agent.id, "The check-up is in March.")
        link = page.get_by_role("link", name="Open the stored conversation")
        await expect(link).to_have_attribute("href", f"/calls/conversations/{session.session_id}")


async def test_a_call_without_consent_is_heard_live_shown_as_withheld_and_stored_nowhere(site, monkeypatch):
    # What the caller types has to pass the real voice detector, which takes no tone for speech.
    monkeypatch.setattr(scripted, "tone", lambda seconds: SPEECH)
    async with (
        phone_of(site.home, consent="ask") as phone,
        console_of(site.home.variables["DATABASE_URL"], site.home.settings, phone.agent) as console,
        console.page() as page,
    ):
        log, models = page.get_by_role("log"), phone.models
        await page.evaluate(NO_MICROPHONE)
        await button(page, "As a caller").click()
        await page.get_by_label("Calling from").fill(ANN)
        await button(page, re.compile(r"^Call \+")).click()
        await expect(page.get_by_text("The microphone is blocked.")).to_be_visible()
        await expect(log).to_contain_text("with the star key.")
        await button(page, "2").click()
        await expect(log).to_contain_text("How can I help?")

        models.transcripts.append("The word is xylophone.")
        models.replies.extend([Calls("search_memories", {"query": "xylophone"}), "Xylophone, I see."])
        await send(page, "The word is xylophone.")
        await expect(log).to_contain_text("Xylophone, I see.")
        await at_rest(page)
        models.replies.append("Noted.")
        for key in "4711#":
            await button(page, key).click()
        await expect(log).to_contain_text("Noted.")
        await expect(log).to_contain_text("Pressed ••••#")
        await expect(log).not_to_contain_text("4711")
        await at_rest(page)
        await button(page, "Hang up").click()
        stored = await phone.ended()

        for words in ("Pressed 2", "The word is xylophone.", "Xylophone, I see."):
            said = log.get_by_role("paragraph").filter(has_text=words)
            await expect(said.get_by_label("Not stored")).to_be_visible()
        await expect(log.get_by_role("group").filter(has_text="search_memories")).to_contain_text("Withheld")
        await expect(page.get_by_text("Speech is withheld")).to_be_visible()
        in_browser = await page.evaluate("JSON.stringify([sessionStorage, localStorage])")
        assert (stored.end_reason, stored.call.number, stored.turns) == ("hung_up", ANN, [])
        assert (stored.consent.status, stored.consent.method) == ("declined", "keypad")
        assert "xylophone" not in (await everything_stored(phone.database) + in_browser).lower()


async def test_an_owner_whom_no_worker_can_take_is_told_why(home, livekit, models):
    home.variables |= livekit
    async with (
        owner_of(home, models) as owner,
        console_of(owner.database.url, home.settings, owner.agent) as console,
        console.page() as page,
        owner.server() as server,
    ):

        async def waiting():
            async with owner.database.operator() as scope:
                for room in await sessions.pending_rooms(scope):
                    if not await _is_empty(server, room):
                        return await server.agent_dispatch.list_dispatch(room)
            return None

        await page.evaluate(NO_MICROPHONE)
        await button(page, "Start talking").click()
        [dispatch] = await eventually(waiting)
        await unserved.turn_owner_away(
            server, owner.database, dispatch.room, dispatch.metadata, Full.CPU.problem
        )

        await expect(page.get_by_text("the processors are too busy")).to_be_visible()
        await eventually(lambda: _is_empty(server, dispatch.room))


async def _is_empty(server, room):
    return not (await server.room.list_participants(api.ListParticipantsRequest(room=room))).participants
