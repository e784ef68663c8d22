"""`inbox call` in a real room, with `call simulate --answer` at the far end."""

import asyncio

import pytest

from knowledge import inbox
from tests.rig.call_backs import left_message
from tests.rig.console import console_of
from tests.rig.phone import ANN, phone_of
from tests.rig.transfers import hum, seconds_of
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.client.telephone import FarEnd
from voice_agent.runtime import audio


@pytest.mark.timeout(300)
async def test_a_caller_is_rung_back_in_person_and_by_the_agent(site, tmp_path):
    audio.write_wav(said := tmp_path / "said.wav", hum(2000, 4), SAMPLE_RATE)
    home, heard = site.home, tmp_path / "heard.wav"
    async with (
        phone_of(home) as phone,
        console_of(home.variables["DATABASE_URL"], home.settings, phone.agent) as console,
    ):
        async with phone.scope() as scope:
            item = await left_message(scope, phone.line)
        user = ("--user", str(phone.agent.account_id))
        call = ("inbox", "call", item.short_id, *user)

        placed, answered = await asyncio.gather(
            home.json(*call, "--audio", str(said)),
            home.json("call", "simulate", "--answer", "--audio", str(said), "--record", str(heard), *user),
        )
        by_agent, _ = await asyncio.gather(
            home.json(*call, "--objective", "Say that it is paid."), phone.answer(FarEnd.BUSY)
        )
        by_api = await console.ask("POST", f"/inbox/{item.id}/agent-call", {"objective": "Try again."})
        await phone.answer(FarEnd.DECLINED)
        await phone.ended(by_api["session_id"])
        async with phone.scope() as scope:
            history = await inbox.history(scope, item.id)

    assert (placed["status"], placed["number"], placed["line_number"]) == (
        "completed",
        ANN,
        phone.line.number,
    )
    assert answered["session_id"] == placed["session_id"]
    assert seconds_of(2000, audio.read(heard, SAMPLE_RATE), level=2000) > 0.5
    assert by_agent["brief"]["objective"] == "Say that it is paid."
    assert [one.call.end_reason for one in history if one.call] == ["hung_up", "busy", "declined"]
