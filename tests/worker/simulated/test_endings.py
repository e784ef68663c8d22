"""How sessions end when nobody hangs up, under the default times."""

import asyncio
import time

import pytest

from tests.rig.owner import dialogue
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually
from voice_agent.language.phrases import ENGLISH


async def seconds_until_over(room_client):
    began = time.monotonic()
    await eventually(lambda: room_client.over, 600)
    return time.monotonic() - began


@pytest.mark.slow
async def test_an_owner_who_reloads_carries_on_and_one_who_does_not_come_back_ends_the_session(owner):
    await owner.arrive()
    await owner.room_client.leave()
    await asyncio.sleep(owner.settings.reconnect_seconds - 1)
    await owner.arrive(owner.invited.token)
    await owner.say("Still there?", "I am.")
    await owner.room_client.leave()
    await asyncio.sleep(owner.settings.reconnect_seconds - 1)
    assert (await owner.stored()).end_reason is None

    stored = await owner.ended()

    assert (dialogue(stored), stored.end_reason) == (
        [("user", "Still there?"), ("agent", "I am.")],
        "owner_left",
    )


@pytest.mark.slow
async def test_an_owners_session_ends_five_minutes_after_the_last_word(owner):
    await owner.arrive()
    await asyncio.sleep(20)
    await owner.type("Hello.", "Hello to you.")

    assert await seconds_until_over(owner.room_client) == pytest.approx(300, abs=1)
    assert (await owner.ended()).end_reason == "idle"


async def test_a_silent_caller_is_asked_once_and_then_told_goodbye(simulation):
    async with phone_of(simulation.home, screening={"end_silent_calls": False}) as phone:
        await phone.call()

        assert await seconds_until_over(phone.room_client) == pytest.approx(31, abs=2)
        assert (await phone.dropped()).end_reason == "silence"
        assert phone.heard[-2:] == [ENGLISH.still_there, ENGLISH.goodbye]


async def test_a_worker_that_is_stopped_says_goodbye_to_its_caller_and_closes_the_record(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await simulation.livekit.stop_jobs()

        assert ((await phone.dropped()).end_reason, phone.heard[-1]) == ("shutdown", ENGLISH.goodbye)
