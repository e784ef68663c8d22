"""Under the trial model, code takes a message however the turns around it fall."""

import asyncio
import contextlib

import pytest

from knowledge.model_choices import Stage
from tests.rig.waiting import eventually
from tests.worker.simulated.test_calls_bookings import at, booked, salon
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.language.phrases import ENGLISH

pytestmark = pytest.mark.slow

BOOKING = "I'd like to book a haircut the day after tomorrow at ten."
WISH, MESSAGE = "Please take a message.", "I will bring my own towel."


@contextlib.asynccontextmanager
async def trial_call(simulation):
    async with salon(simulation) as phone, LocalServer() as local:
        await use(local, Stage.LLM, simulation, phone)
        await phone.call()
        yield phone, local


async def is_read_back(phone, local):
    await eventually(lambda: local.chats or MESSAGE in phone.heard[-1])
    return not local.chats


@pytest.mark.parametrize("pause", [0.3, 1])
async def test_a_booking_and_then_a_message_are_taken_with_a_pause_in_each_request(simulation, pause):
    async with trial_call(simulation) as (phone, local):
        await phone.speak(BOOKING)
        await asyncio.sleep(pause)
        for turn in ("Please.", "Ann Smith.", "Yes."):
            await phone.say(turn)
        assert await booked(phone) == [("Haircut", at(10), "Ann Smith")]
        await phone.speak(WISH)
        await asyncio.sleep(pause)
        await phone.speak(MESSAGE)
        assert await is_read_back(phone, local)


async def test_a_message_is_taken_when_the_holding_phrase_came_after_the_question(simulation):
    async with trial_call(simulation) as (phone, local):
        await phone.say(WISH)
        phone.models.failing = {"stt": 503}
        saying = asyncio.create_task(phone.say(MESSAGE))
        await eventually(lambda: ENGLISH.one_moment in phone.heard[-1])
        phone.models.failing = {}
        await saying
        assert await is_read_back(phone, local)
